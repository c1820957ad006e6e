#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <blockfold/detail/domain/shape.hpp>

namespace blockfold::detail::host {

/// Rows of so many `cells`. The next `left` have the same outputs, and those of each `window` after them are
/// `step` further.
struct RowOutputs {
  int cells;
  std::int64_t left;
  std::int64_t window;
  std::int64_t step;
};

/// Follows a box of cells through a lattice of windows, and says where in a panel each part of a row goes.
class WindowRows {
 public:
  struct Axis {
    std::int64_t extent;
    std::int64_t window;
    /// How far the box's first cell is into its window.
    std::int64_t first_phase;
    /// How far apart the outputs of neighbouring windows are.
    std::int64_t step;
    std::int64_t at = 0;
    std::int64_t phase = 0;
    /// What the windows that it has passed add to the output.
    std::int64_t offset = 0;
  };

  /// The axes come fastest first. `output` is that of the box's first cell, and it starts `place` cells in.
  WindowRows(const Axis* axes, int rank, std::int64_t output, std::int64_t place);

  /// How many cells in a row go to one output.
  std::int64_t stretch_cells() const { return std::min(axes_[0].window, axes_[0].extent); }

  /// Gives the next `count` cells to a reader.
  template <class Reader>
  [[gnu::always_inline]] void feed(int count, Reader reader) {
    Axis& row = axes_[0];
    for (int done = 0; done < count;) {
      const auto length = static_cast<int>(std::min<std::int64_t>(count - done, row.extent - row.at));
      int stop = done + length;
      if (row.window == 1) {
        if constexpr (requires { &Reader::across; }) stop = feed_across(done, length, count, reader);
      } else {
        feed_windows(done, stop, reader);
      }
      done = stop;
      row.at += length;
      if (row.at == row.extent) next_row();
    }
  }

 private:
  /// Gives the reader the next `length` cells, which have an output each, and if it can take them any equal
  /// rows that follow before `count`. Returns where that stops, and stays in the last row.
  template <class Reader>
  [[gnu::always_inline]] int feed_across(int done, int length, [[maybe_unused]] int count, Reader& reader) {
    const Axis& row = axes_[0];
    const auto output = static_cast<int>(output_ + row.at * row.step);
    if constexpr (Reader::takes_rows) {
      if (row.step == 1) {
        RowOutputs outputs{length, 1, 1, 0};
        const int rows = length == row.extent && rank_ > 1 ? take_rows((count - done) / length, outputs) : 1;
        reader.across_rows(done + rows * length, output, outputs);
        return done + rows * length;
      }
    }
    reader.across(done, done + length, output, static_cast<int>(row.step));
    return done + length;
  }

  /// Describes the rows from this one on, as far as the second axis goes and `most` at most, and moves to the
  /// last of them. Returns how many they are.
  int take_rows(int most, RowOutputs& outputs);

  template <class Reader>
  [[gnu::always_inline]] void feed_windows(int done, int stop, Reader& reader) {
    const Axis row = axes_[0];
    std::int64_t output = output_ + row.offset;
    std::int64_t end = done - row.phase + row.window;
    for (;; end += row.window, output += row.step) {
      reader.along(static_cast<int>(std::min<std::int64_t>(end, stop)), static_cast<int>(output));
      if (end >= stop) break;
    }
    axes_[0].phase = end == stop ? 0 : stop - (end - row.window);
    axes_[0].offset = output - output_ + (end == stop ? row.step : 0);
  }

  void next_row() {
    for (int axis = 0; axis < rank_; ++axis) {
      Axis& along = axes_[axis];
      if (axis > 0 && ++along.at < along.extent) {
        if (++along.phase < along.window) return;
        along.phase = 0;
        along.offset += along.step;
        output_ += along.step;
        return;
      }
      if (axis > 0) output_ -= along.offset;
      along.at = along.offset = 0;
      along.phase = along.first_phase;
    }
  }

  /// Joined wherever that leaves the same outputs.
  std::array<Axis, max_rank> axes_;
  int rank_ = 0;
  /// That of the row's first cell.
  std::int64_t output_;
};

}  // namespace blockfold::detail::host
