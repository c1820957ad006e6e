#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <blockfold/detail/host/grouped/group_table.hpp>
#include <blockfold/detail/host/grouped/short_stretches.hpp>

// A mapper tells a reader where the next cells of a tile go, up to the one at `stop`:
//
//   along(stop, output)                  all to one output
//   along_or_later(stop, output, later)  the same, but a short stretch may wait until `take(later)`
//   across(start, stop, output, step)    the cell at `start` to `output`, and each next one `step` further
//   across_rows(stop, output, rows)      whole rows, each to consecutive outputs
//
// Readers are values, so that they stay in registers.

namespace blockfold::detail::host {

/// For any tile.
template <class Table>
class TileReader {
  using T = typename Table::value_type;

 public:
  /// A wide state would gain nothing for the compile time.
  static constexpr bool takes_rows = !Table::masked && Table::small;

  TileReader(Table& table, const Tile<T>& tile) : table_(&table), tile_(&tile) {}

  [[gnu::always_inline]] void along(int stop, int output) {
    const int end = values_before(stop);
    along_values(end, output);
    index_ = end;
  }

  [[gnu::always_inline]] void along_or_later(int stop, int output, ShortStretches& later) {
    const int end = values_before(stop);
    if (end - index_ >= packet_cells || table_->is_open()) {
      along_values(end, output);
    } else {
      later.add(index_, end - index_, output);
    }
    index_ = end;
  }

  void take(const ShortStretches& stretches) const { table_->in_turn(*tile_, stretches); }

  [[gnu::always_inline]] void across(int start, int stop, int output, int step) {
    const int end = values_before(stop);
    while (index_ < end) {
      if (!Table::masked && step == 1 && index_ % packet_cells == 0 && end - index_ >= packet_cells) {
        const int packets = (end - index_) / packet_cells;
        table_->in_lanes(*tile_, index_ / packet_cells, packets, output + (index_ - start));
        index_ += packets * packet_cells;
      } else {
        table_->add(output + (Table::offset_of(*tile_, index_) - start) * step, *tile_, index_);
        ++index_;
      }
    }
  }

  [[gnu::always_inline]] void across_rows(int stop, int output, const RowOutputs& rows) {
    table_->in_rows(*tile_, std::exchange(index_, stop), stop, output, rows);
  }

 private:
  [[gnu::always_inline]] void along_values(int end, int output) const {
    if (end - index_ >= Table::long_stretch || table_->is_open()) {
      table_->along(*tile_, index_, end, output);
    } else {
      for (int index = index_; index < end; index += packet_cells) tile_->prefetch(index / packet_cells);
      table_->in_turn(*tile_, index_, end, output);
    }
  }

  [[gnu::always_inline]] int values_before(int stop) const {
    if constexpr (Table::masked) {
      int end = index_;
      while (end < tile_->size && tile_->offsets[end] < stop) ++end;
      return end;
    } else {
      return stop;
    }
  }

  Table* table_;
  const Tile<T>* tile_;
  int index_ = 0;
};

/// Adds the cells one by one, with every check, because some are not moderate.
template <class Table>
struct CarefulReader {
  static constexpr bool takes_rows = false;

  Table* table;
  const Tile<typename Table::value_type>* tile;
  int index = 0;

  void along(int stop, int output) { across(0, stop, output, 0); }

  void across(int start, int stop, int output, int step) {
    for (; index < tile->size && Table::offset_of(*tile, index) < stop; ++index)
      table->add_carefully(output + (Table::offset_of(*tile, index) - start) * step, *tile, index);
  }
};

}  // namespace blockfold::detail::host
