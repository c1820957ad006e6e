#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <blockfold/engine/host/grouped/short_runs.hpp>
#include <blockfold/engine/host/grouped/tally.hpp>

// A cutter tells a reader where the next cells of a tile go, up to the one at `stop`:
//
//   along(stop, output)                 all to one output
//   along_or_later(stop, output, runs)  the same, but a short run may wait in `runs` until `take(runs)`
//   across(start, stop, output, step)   the cell at `start` to `output`, and each later one `step` further
//   across_rows(stop, output, rows)     whole rows, each to consecutive outputs
//
// Readers are values, so that they stay in registers.

namespace blockfold::detail::host {

/// For any tile.
template <class Tally>
class TileReader {
  using T = typename Tally::value_type;

 public:
  /// A wide state would gain nothing for the compile time.
  static constexpr bool takes_rows = !Tally::masked && Tally::small;

  TileReader(Tally& tally, const Tile<T>& tile) : tally_(&tally), tile_(&tile) {}

  [[gnu::always_inline]] void along(int stop, int output) {
    const int end = values_before(stop);
    along_values(end, output);
    index_ = end;
  }

  [[gnu::always_inline]] void along_or_later(int stop, int output, ShortRuns& later) {
    const int end = values_before(stop);
    if (end - index_ >= group_cells || tally_->is_open()) {
      along_values(end, output);
    } else {
      later.add(index_, end - index_, output);
    }
    index_ = end;
  }

  void take(const ShortRuns& runs) const { tally_->in_turn(*tile_, runs); }

  [[gnu::always_inline]] void across(int start, int stop, int output, int step) {
    const int end = values_before(stop);
    while (index_ < end) {
      if (!Tally::masked && step == 1 && index_ % group_cells == 0 && end - index_ >= group_cells) {
        const int groups = (end - index_) / group_cells;
        tally_->in_lanes(*tile_, index_ / group_cells, groups, output + (index_ - start));
        index_ += groups * group_cells;
      } else {
        tally_->add(output + (Tally::offset_of(*tile_, index_) - start) * step, *tile_, index_);
        ++index_;
      }
    }
  }

  [[gnu::always_inline]] void across_rows(int stop, int output, const RowOutputs& rows) {
    tally_->in_rows(*tile_, std::exchange(index_, stop), stop, output, rows);
  }

 private:
  [[gnu::always_inline]] void along_values(int end, int output) const {
    if (end - index_ >= Tally::long_run || tally_->is_open()) {
      tally_->along(*tile_, index_, end, output);
    } else {
      for (int index = index_; index < end; index += group_cells) tile_->prefetch(index / group_cells);
      tally_->in_turn(*tile_, index_, end, output);
    }
  }

  [[gnu::always_inline]] int values_before(int stop) const {
    if constexpr (Tally::masked) {
      int end = index_;
      while (end < tile_->size && tile_->offsets[end] < stop) ++end;
      return end;
    } else {
      return stop;
    }
  }

  Tally* tally_;
  const Tile<T>* tile_;
  int index_ = 0;
};

/// Adds the cells one by one, with every check, because some are not moderate.
template <class Tally>
struct CarefulReader {
  static constexpr bool takes_rows = false;

  Tally* tally;
  const Tile<typename Tally::value_type>* tile;
  int index = 0;

  void along(int stop, int output) { across(0, stop, output, 0); }

  void across(int start, int stop, int output, int step) {
    for (; index < tile->size && Tally::offset_of(*tile, index) < stop; ++index)
      tally->add_carefully(output + (Tally::offset_of(*tile, index) - start) * step, *tile, index);
  }
};

}  // namespace blockfold::detail::host
