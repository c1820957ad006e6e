#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/core/box.hpp>

namespace blockfold::detail::team {

/// Visits cells of a box that are a fixed number apart. The step is written as a digit for each axis, so
/// taking it needs no division. A device adds 32 bits at a time, so only the slowest axis may be longer than
/// that; `walkable` sees to it.
template <int Rank, class Index>
class Walk {
 public:
  /// Starts at the cell that comes `place` cells after the first.
  KOKKOS_FORCEINLINE_FUNCTION Walk(const Box<Rank, Index>& box, std::int64_t place, int step)
      : begin_(box.begin), at_(digits_of(box, place)), step_(digits_of(box, step)) {
    for (int axis = 1; axis < Rank; ++axis)
      wraps_from_[axis] = static_cast<std::uint32_t>(box.extent(axis)) - step_.fast[axis];
  }

  KOKKOS_FORCEINLINE_FUNCTION Coordinates<Rank, Index> cell() const {
    Coordinates<Rank, Index> cell;
    for (int axis = 0; axis < Rank; ++axis)
      cell[axis] = static_cast<Index>(static_cast<Unsigned>(begin_[axis]) +
                                      (axis == 0 ? at_.slowest : at_.fast[axis]));
    return cell;
  }

  /// It may step beyond the last cell.
  KOKKOS_FORCEINLINE_FUNCTION void advance() {
    std::uint32_t carry = 0;
    for (int axis = Rank - 1; axis > 0; --axis) {
      const std::uint32_t from = at_.fast[axis] + carry;
      carry = from >= wraps_from_[axis] ? 1 : 0;
      at_.fast[axis] = carry != 0 ? from - wraps_from_[axis] : from + step_.fast[axis];
    }
    at_.slowest += step_.slowest + carry;
  }

 private:
  using Unsigned = std::make_unsigned_t<Index>;

  struct Digits {
    Unsigned slowest;
    /// By axis, so the first is unused.
    std::uint32_t fast[Rank];
  };

  KOKKOS_FORCEINLINE_FUNCTION static Digits digits_of(const Box<Rank, Index>& box, std::int64_t cells) {
    Digits digits{};
    for (int axis = Rank - 1; axis > 0; --axis) {
      const std::int64_t rows = cells < box.extent(axis) ? 0 : cells / box.extent(axis);
      digits.fast[axis] = static_cast<std::uint32_t>(cells - rows * box.extent(axis));
      cells = rows;
    }
    digits.slowest = static_cast<Unsigned>(cells);
    return digits;
  }

  Coordinates<Rank, Index> begin_;
  Digits at_;
  Digits step_;
  std::uint32_t wraps_from_[Rank] = {};
};

/// `count` cells of a box, from its cell `place` on.
template <int Rank, class Index>
struct Span {
  Box<Rank, Index> box;
  std::int64_t place;
  std::int64_t count;
};

/// As much of the start of a span as one `Walk` can take. That is all of it, unless an axis after the first
/// has 2^32 cells or more.
template <int Rank, class Index>
KOKKOS_FORCEINLINE_FUNCTION Span<Rank, Index> walkable(const Box<Rank, Index>& box, std::int64_t place,
                                                       std::int64_t count) {
  constexpr std::int64_t longest = 0xffffffff;
  std::int64_t extents = 0;
  for (int axis = 1; sizeof(Index) > sizeof(std::uint32_t) && axis < Rank; ++axis)
    extents |= box.extent(axis);
  if (extents <= longest) return {box, place, count};

  constexpr int last = Rank - 1;
  Box<Rank, Index> row{cell_at(box, place), {}};
  count = Kokkos::min<std::int64_t>(Kokkos::min(count, +longest), box.end[last] - row.begin[last]);
  for (int axis = 0; axis < Rank; ++axis)
    row.end[axis] = static_cast<Index>(row.begin[axis] + (axis == last ? count : 1));
  return {row, 0, count};
}

}  // namespace blockfold::detail::team
