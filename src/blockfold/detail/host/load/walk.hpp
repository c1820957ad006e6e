#pragma once

#include <array>
#include <cstdint>

#include <blockfold/detail/domain/pieces.hpp>
#include <blockfold/detail/domain/shape.hpp>
#include <blockfold/detail/domain/traversal.hpp>

// A walk is the order in which a pass takes some of a domain's cells, which are numbered by their place in
// it. It has:
//
//   position(place)          what a reducer is told of the cell
//   in_order()               whether an earlier place always wins a tie
//   stretch_end(place)       if not, the place up to which it does
//   crosses_blocks           whether a stretch is instead one cell of several blocks, of which any may win
//   row_multiple()           what the length of every row is a multiple of

namespace blockfold::detail::host {

struct BoxWalk : Shape {
  static constexpr bool crosses_blocks = false;

  /// Whether it is the reverse of index order.
  bool reversed = false;
  /// Whether a place is a position.
  bool plain = true;
  /// The first cell, its position, and how far a step along each axis moves that.
  std::array<std::int64_t, max_rank> begin{};
  std::int64_t origin = 0;
  std::array<std::int64_t, max_rank> steps{};

  bool in_order() const { return !reversed; }
  std::int64_t row_multiple() const { return extents[rank - 1]; }
  std::int64_t stretch_end(std::int64_t place) const {
    return place - place % row_multiple() + row_multiple();
  }

  /// Pure and out of line, so that the compiler drops it for a reducer that ignores it.
  [[gnu::pure, gnu::noinline]] std::int64_t position(std::int64_t place) const noexcept {
    if (plain) return place;
    std::int64_t result = origin;
    for (int axis = rank - 1; axis > 0; --axis) {
      result += place % extents[axis] * steps[axis];
      place /= extents[axis];
    }
    return result + place * steps[0];
  }

  /// Its cells, with the axes in its own order.
  template <int Rank, class Index>
  Box<Rank, Index> box() const {
    Box<Rank, Index> cells;
    for (int axis = 0; axis < Rank; ++axis) {
      cells.begin[axis] = static_cast<Index>(begin[axis]);
      cells.end[axis] = static_cast<Index>(begin[axis] + extents[axis]);
    }
    return cells;
  }
};

/// Piece by piece.
template <int Rank, Traversal Order>
struct PieceWalk {
  static constexpr bool crosses_blocks = Order == Traversal::first_fastest;

  Pieces<Rank> pieces;

  static bool in_order() { return false; }
  std::int64_t row_multiple() const { return Order == Traversal::last_fastest ? pieces.row_multiple : 1; }
  PieceCell<Rank> position(std::int64_t place) const { return pieces.template at<Order>(place); }

  std::int64_t stretch_end(std::int64_t place) const {
    const Piece<Rank>* const piece = pieces.find(place);
    const std::int64_t length = Order == Traversal::last_fastest
                                    ? piece->block_cells()
                                    : piece->box.extent(arranged_axis(Order, Rank, Rank - 1));
    return place - (place - piece->first) % length + length;
  }
};

/// A position that is worked out only if the reducer wants it. A reducer is device code too, but only the
/// host gives it one of these.
template <class Walk>
struct LazyPosition {
  const Walk& walk;
  std::int64_t place;

  KOKKOS_FUNCTION operator std::int64_t() const {
    KOKKOS_IF_ON_HOST((return walk.position(place);))
    KOKKOS_IF_ON_DEVICE((return place;))
  }
};

template <int Rank, Traversal Order>
struct LazyPosition<PieceWalk<Rank, Order>> {
  const PieceWalk<Rank, Order>& walk;
  std::int64_t place;

  KOKKOS_FUNCTION operator std::int64_t() const { return place; }
  KOKKOS_FUNCTION operator PieceCell<Rank>() const { return walk.pieces.template at<Order>(place); }
};

/// Over a `part` of the box, whose axes are in the order of the traversal.
template <Traversal Order, int Rank, class Index>
BoxWalk walk_of(const Box<Rank, Index>& box, const Box<Rank, Index>& part) {
  constexpr bool reversed = Order == Traversal::first_fastest;
  BoxWalk walk{{.rank = Rank}, reversed, !reversed && part == box};
  walk.origin = position_of(box, arrange<Order>(part.begin));
  std::int64_t step = 1;
  for (int axis = Rank - 1; axis >= 0; --axis) {
    walk.extents[axis] = part.extent(axis);
    walk.begin[axis] = part.begin[axis];
    walk.steps[reversed ? Rank - 1 - axis : axis] = step;
    step *= box.extent(axis);
  }
  return walk;
}

template <Traversal Order, int Rank, class Index>
BoxWalk walk_of(const Box<Rank, Index>& box) {
  return walk_of<Order>(box, arrange<Order>(box));
}

template <Traversal Order, Piecewise Domain>
PieceWalk<index_count<Domain>, Order> walk_of(const Domain& domain) {
  return {pieces_of(domain)};
}

}  // namespace blockfold::detail::host
