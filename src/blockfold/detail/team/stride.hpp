#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <blockfold/core/box.hpp>

namespace blockfold::detail::team {

/// A fixed number of cells, written as a digit for each axis, so that stepping by it needs no division.
template <int Rank, class Index>
class Stride {
 public:
  KOKKOS_FUNCTION Stride(const Box<Rank, Index>& box, int cells) {
    std::int64_t remaining = cells;
    for (int axis = Rank - 1; axis > 0; --axis) {
      digits_[axis] = static_cast<Index>(remaining % box.extent(axis));
      remaining /= box.extent(axis);
    }
    digits_[0] = static_cast<Index>(remaining);
  }

  /// Moves `cell` on. The cell that it arrives at must be in the box.
  KOKKOS_FORCEINLINE_FUNCTION void advance(const Box<Rank, Index>& box,
                                           Coordinates<Rank, Index>& cell) const {
    Index carry = 0;
    for (int axis = Rank - 1; axis > 0; --axis) {
      const Index step = digits_[axis] + carry;
      // Subtracting from the end cannot overflow, as adding to the cell could.
      const Index wraps_from = box.end[axis] - step;
      carry = cell[axis] >= wraps_from ? 1 : 0;
      cell[axis] = carry != 0 ? box.begin[axis] + (cell[axis] - wraps_from) : cell[axis] + step;
    }
    cell[0] += digits_[0] + carry;
  }

 private:
  Coordinates<Rank, Index> digits_;
};

}  // namespace blockfold::detail::team
