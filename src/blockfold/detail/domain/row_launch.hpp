#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include <blockfold/detail/domain/pieces.hpp>
#include <blockfold/detail/support/invoke.hpp>
#include <blockfold/detail/support/launch.hpp>

// How a host visits cells: in loops along rows, which vectorise.

namespace blockfold::detail {

/// One work item is a piece of a row.
template <Traversal Order, int Rank, class Index, class Function>
struct RowKernel {
  static constexpr int last = Rank - 1;
  static constexpr std::int64_t piece_cells = 1024;

  /// Its axes are in the order of the traversal.
  Box<Rank, Index> box;
  std::int64_t pieces_per_row;
  std::decay_t<Function> function;

  KOKKOS_FUNCTION void operator()(std::int64_t piece) const {
    const std::int64_t offset = piece % pieces_per_row * piece_cells;
    auto cell = cell_at(box, piece / pieces_per_row * box.extent(last) + offset);
    const std::int64_t remaining = box.extent(last) - offset;
    const auto end = static_cast<Index>(cell[last] + (remaining < piece_cells ? remaining : piece_cells));
    for (; cell[last] < end; ++cell[last]) {
      invoke_at<true, Index>(function, arrange<Order>(cell), std::make_index_sequence<Rank>{});
    }
  }
};

/// One work item is a run of places, so that large and small blocks are shared out evenly.
template <Traversal Order, int Rank, class Function>
struct RunKernel {
  static constexpr int last = Rank - 1;
  static constexpr std::int64_t run_cells = 4096;

  Pieces<Rank> pieces;
  std::decay_t<Function> function;

  KOKKOS_FUNCTION void operator()(std::int64_t run) const {
    const std::int64_t end = Kokkos::min((run + 1) * run_cells, pieces.cells);
    const Piece<Rank>* piece = pieces.find(run * run_cells);
    for (std::int64_t place = run * run_cells; place < end; ++piece) {
      const Box<Rank> box = arrange<Order>(piece->box);
      auto cell = cell_at(box, place - piece->first);
      for (const std::int64_t stop = Kokkos::min(end, piece[1].first); place < stop;) {
        const auto length =
            static_cast<int>(Kokkos::min<std::int64_t>(stop - place, box.end[last] - cell[last]));
        for (const int row_end = cell[last] + length; cell[last] < row_end; ++cell[last])
          invoke_at<true, int>(function, arrange<Order>(cell), std::make_index_sequence<Rank>{});
        place += length;
        for (int axis = last; axis > 0; --axis) {
          if (cell[axis] != box.end[axis]) break;
          cell[axis] = box.begin[axis];
          ++cell[axis - 1];
        }
      }
    }
  }
};

/// Runs `function` for each cell of a box that is not empty.
template <Traversal Order, class Execution, int Rank, class Index, class Function>
void launch_by_rows(const std::string& label, const Execution& execution, const Box<Rank, Index>& box,
                    const Function& function) {
  using Kernel = RowKernel<Order, Rank, Index, Function>;
  const Box<Rank, Index> cells = arrange<Order>(box);
  const std::int64_t pieces_per_row = divide_up(cells.extent(Rank - 1), Kernel::piece_cells);
  parallel_range(label, execution, cells.size() / cells.extent(Rank - 1) * pieces_per_row,
                 Kernel{cells, pieces_per_row, function});
}

template <Traversal Order, class Execution, int Rank, class Function>
void launch_by_rows(const std::string& label, const Execution& execution, const Pieces<Rank>& pieces,
                    const Function& function) {
  using Kernel = RunKernel<Order, Rank, Function>;
  parallel_range(label, execution, divide_up(pieces.cells, Kernel::run_cells), Kernel{pieces, function});
}

}  // namespace blockfold::detail
