#pragma once

#include <cstdint>

#include <blockfold/core/pieces.hpp>
#include <blockfold/core/traversal.hpp>
#include <blockfold/engine/host/shape.hpp>

// A walk is the order in which a pass takes a domain's cells, which are numbered by their place in it. It
// has:
//
//   position(place)          what a reducer is told of the cell
//   in_order()               whether an earlier place always wins a tie
//   stretch_end(place)       if not, the place up to which it does
//   row_multiple()           what the length of every row is a multiple of

namespace blockfold::detail::host {

struct BoxWalk : Shape {
  /// Whether it is the reverse of index order.
  bool reversed = false;

  bool in_order() const { return !reversed; }
  std::int64_t row_multiple() const { return extents[rank - 1]; }
  std::int64_t stretch_end(std::int64_t place) const {
    return place - place % row_multiple() + row_multiple();
  }

  std::int64_t position(std::int64_t place) const {
    if (!reversed) return place;
    std::int64_t result = 0;
    for (int axis = rank - 1; axis > 0; --axis) {
      result = result * extents[axis] + place % extents[axis];
      place /= extents[axis];
    }
    return result * extents[0] + place;
  }
};

/// Block by block.
template <int Rank>
struct PieceWalk {
  Pieces<Rank> pieces;

  static bool in_order() { return false; }
  std::int64_t row_multiple() const { return pieces.row_multiple; }
  PieceCell<Rank> position(std::int64_t place) const { return pieces.at(place); }

  std::int64_t stretch_end(std::int64_t place) const {
    const Piece<Rank>* const piece = pieces.find(place);
    const std::int64_t block_cells = piece->block_cells();
    return place - (place - piece->first) % block_cells + block_cells;
  }
};

template <Traversal Order, int Rank, class Index>
BoxWalk walk_of(const Box<Rank, Index>& box) {
  BoxWalk walk{{.rank = Rank}, Order == Traversal::first_fastest};
  const auto arranged = arrange<Order>(box);
  for (int axis = 0; axis < Rank; ++axis) walk.extents[axis] = arranged.extent(axis);
  return walk;
}

template <Traversal Order, Piecewise Domain>
PieceWalk<index_count<Domain>> walk_of(const Domain& domain) {
  return {pieces_of(domain)};
}

}  // namespace blockfold::detail::host
