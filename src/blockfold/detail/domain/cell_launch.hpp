#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>

#include <blockfold/detail/domain/pieces.hpp>
#include <blockfold/detail/support/invoke.hpp>
#include <blockfold/detail/support/launch.hpp>

// How a device visits cells: a thread for each, with neighbouring threads on neighbouring cells. A GPU
// divides 64-bit integers in a subroutine, so a box with too many cells to number in 32 bits takes several
// launches.

namespace blockfold::detail {

inline constexpr std::int64_t most_cells_in_a_box = std::numeric_limits<std::int32_t>::max();

/// The cells of one box, whose axes are in the order of the traversal.
template <int Rank, class Index>
struct CellsOfBox {
  Box<Rank, Index> box;

  KOKKOS_FORCEINLINE_FUNCTION Coordinates<Rank, Index> at(std::int64_t place) const {
    return cell_in_small_box(box, static_cast<std::uint32_t>(place));
  }
};

/// The cells of all the pieces, or if there are none, of `only`. Both are one type, so that the user's
/// function is compiled once.
template <Traversal Order, int Rank>
struct CellsOfPieces {
  Box<Rank> only;
  Pieces<Rank> pieces{};

  KOKKOS_FORCEINLINE_FUNCTION Coordinates<Rank> at(std::int64_t place) const {
    Box<Rank> box = only;
    if (pieces.count > 0) {
      const Piece<Rank>& piece = pieces.look_up(place);
      box = arrange<Order>(piece.box);
      place -= piece.first;
    }
    return cell_in_small_box(box, static_cast<std::uint32_t>(place));
  }
};

template <bool OnHost, Traversal Order, int Rank, class Index, class Cells, class Function>
struct CellKernel {
  Cells cells;
  std::decay_t<Function> function;

  KOKKOS_FUNCTION void operator()(std::int64_t place) const {
    invoke_at<OnHost, Index>(function, arrange<Order>(cells.at(place)), std::make_index_sequence<Rank>{});
  }
};

/// Calls `take(part)` for consecutive parts of a box that have at most `most` cells each.
template <int Rank, class Index, class Take>
void in_parts(const Box<Rank, Index>& box, std::int64_t most, const Take& take) {
  // A part has whole slices of the axes after `cut`, and one index on those before it.
  int cut = Rank - 1;
  std::int64_t slice = 1;
  while (cut > 0 && slice * box.extent(cut) <= most) slice *= box.extent(cut--);
  for (std::int64_t place = 0; place < box.size();) {
    Box<Rank, Index> part{cell_at(box, place), box.end};
    for (int axis = 0; axis <= cut; ++axis) {
      const std::int64_t length = axis < cut ? 1 : std::min(part.extent(axis), most / slice);
      part.end[axis] = static_cast<Index>(part.begin[axis] + length);
    }
    take(part);
    place += part.size();
  }
}

/// Queues `function` for each cell of a box that is not empty.
template <Traversal Order, class Execution, int Rank, class Index, class Function>
void launch_by_cells(const std::string& label, const Execution& execution, const Box<Rank, Index>& box,
                     const Function& function, std::int64_t most = most_cells_in_a_box) {
  using Kernel = CellKernel<runs_on_host<Execution>, Order, Rank, Index, CellsOfBox<Rank, Index>, Function>;
  in_parts(arrange<Order>(box), most, [&](const Box<Rank, Index>& part) {
    parallel_range(label, execution, part.size(), Kernel{{part}, function});
  });
}

template <Traversal Order, class Execution, int Rank, class Function>
void launch_by_cells(const std::string& label, const Execution& execution, const Pieces<Rank>& pieces,
                     const Function& function, std::int64_t most = most_cells_in_a_box) {
  using Kernel = CellKernel<runs_on_host<Execution>, Order, Rank, int, CellsOfPieces<Order, Rank>, Function>;
  if (pieces.count > 1 && pieces.largest <= most)
    return parallel_range(label, execution, pieces.cells, Kernel{{{}, pieces}, function});
  for (std::int64_t piece = 0; piece < pieces.count; ++piece) {
    in_parts(arrange<Order>(pieces.list[piece].box), most, [&](const Box<Rank>& part) {
      parallel_range(label, execution, part.size(), Kernel{{part}, function});
    });
  }
}

}  // namespace blockfold::detail
