#pragma once

#include <array>
#include <span>

#include <blockfold/detail/host/load/raw_tile.hpp>

namespace blockfold::detail::host {

/// The cells from the end of the run before up to `end`. The first goes to `output`, and each next one `step`
/// further.
struct OutputRun {
  int end;
  int output;
  int step;

  bool operator==(const OutputRun&) const = default;
};

/// Where the values of a tile go: to the output that `each` has for them or, if that is null, by `runs`.
struct TileOutputs {
  const int* each = nullptr;
  std::span<const OutputRun> runs;
  /// Any tiles that the outputs were found from, so that they can be prefetched too.
  std::span<const RawTile> keys;

  /// An output for each value. They are written to `room` unless they are listed already.
  const int* listed(int* room) const {
    if (each != nullptr) return each;
    int begin = 0;
    for (const OutputRun run : runs) {
      for (int index = begin; index < run.end; ++index) room[index] = run.output + (index - begin) * run.step;
      begin = run.end;
    }
    return room;
  }
};

/// A reader that notes down what a mapper tells it of one tile.
class RunList {
 public:
  struct Reader {
    static constexpr bool takes_rows = false;

    RunList* list;
    int index = 0;

    [[gnu::always_inline]] void along(int stop, int output) { across(index, stop, output, 0); }

    [[gnu::always_inline]] void across(int start, int stop, int output, int step) {
      if (stop > start) list->runs_[list->count_++] = {stop, output, step};
      index = stop;
    }
  };

  Reader reader() {
    count_ = 0;
    return {this};
  }

  TileOutputs outputs() const { return {nullptr, std::span(runs_).first(count_), {}}; }

 private:
  std::array<OutputRun, max_tile_cells> runs_;
  std::size_t count_ = 0;
};

}  // namespace blockfold::detail::host
