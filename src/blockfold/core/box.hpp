#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include <blockfold/core/coordinates.hpp>
#include <blockfold/core/error.hpp>

namespace blockfold {

/// A range of cells on each of `Rank` axes, from `begin` up to, but not including, `end`. For bounds that
/// include their upper end, use `Box::inclusive`. `Index` is the integer type that a function of the cells
/// gets.
template <int Rank, class Index = int>
struct Box {
  static constexpr int rank = Rank;
  using index_type = Index;

  /// The first index on each axis.
  Coordinates<Rank, Index> begin{};
  /// One more than the last index on each axis.
  Coordinates<Rank, Index> end{};

  /// Returns the box of the cells from `first` to `last` on every axis, with both ends included, as a loop
  /// `for (i = is; i <= ie; ++i)` takes them. It is empty if `last` is one less than `first` on some axis.
  /// It throws if `last` is the greatest value of `Index`, because `end` could not be stored.
  static constexpr Box inclusive(const Coordinates<Rank, Index>& first,
                                 const Coordinates<Rank, Index>& last) {
    Box box{first, last};
    for (int axis = 0; axis < Rank; ++axis) {
      if (last[axis] == std::numeric_limits<Index>::max()) {
        detail::fail("Box::inclusive", "the last cell, " + to_string(last) +
                                           ", leaves no room for the end of axis " + std::to_string(axis) +
                                           "; a Box takes a wider type as its second template argument");
      }
      ++box.end[axis];
    }
    return box;
  }

  /// Returns the number of cells along `axis`.
  KOKKOS_FUNCTION constexpr std::int64_t extent(int axis) const {
    return static_cast<std::int64_t>(end[axis]) - begin[axis];
  }

  /// Returns whether the box has no cells, which is so if any axis has none.
  KOKKOS_FUNCTION constexpr bool empty() const {
    for (int axis = 0; axis < Rank; ++axis) {
      if (end[axis] <= begin[axis]) return true;
    }
    return false;
  }

  /// Returns the number of cells in the box.
  KOKKOS_FUNCTION constexpr std::int64_t size() const {
    if (empty()) return 0;
    std::int64_t cells = 1;
    for (int axis = 0; axis < Rank; ++axis) cells *= extent(axis);
    return cells;
  }

  /// Returns whether `cell` is in the box.
  KOKKOS_FUNCTION constexpr bool contains(const Coordinates<Rank, std::int64_t>& cell) const {
    for (int axis = 0; axis < Rank; ++axis) {
      if (cell[axis] < begin[axis] || cell[axis] >= end[axis]) return false;
    }
    return true;
  }

  /// Returns whether `a` and `b` have the same bounds.
  KOKKOS_FUNCTION friend constexpr bool operator==(const Box& a, const Box& b) {
    return a.begin == b.begin && a.end == b.end;
  }
};

namespace detail {

template <class To, int Rank, class From>
KOKKOS_FUNCTION constexpr Box<Rank, To> box_cast(const Box<Rank, From>& box) {
  return {box.begin, box.end};
}

}  // namespace detail

/// Returns `box` as text: "8×8×4" if it starts at the origin, and otherwise in the form "[-2, 10)×[0, 8)".
template <int Rank, class Index>
std::string to_string(const Box<Rank, Index>& box) {
  const auto wide = detail::box_cast<std::int64_t>(box);
  return detail::describe_ranges(wide.begin.data(), wide.end.data(), Rank);
}

namespace detail {

/// Throws unless every range runs forwards and the cells can be counted in 64 bits.
template <int Rank, class Index>
void check_box(std::string_view call, const Box<Rank, Index>& box) {
  std::uint64_t room = std::numeric_limits<std::int64_t>::max();
  for (int axis = 0; axis < Rank; ++axis) {
    if (box.end[axis] < box.begin[axis]) {
      fail(call, "the box " + to_string(box) + " ends before it begins on axis " + std::to_string(axis));
    }
    const auto extent =
        static_cast<std::uint64_t>(box.end[axis]) - static_cast<std::uint64_t>(box.begin[axis]);
    if (extent > 0) room /= extent;
  }
  if (room == 0) fail(call, "the box " + to_string(box) + " has 2^63 cells or more");
}

/// Throws unless `box` is valid and within `bounds`. `name()` says whose bounds they are.
template <int Rank, class Index, class BoundsIndex, class Name>
void check_inside(std::string_view call, const Box<Rank, Index>& box, const Box<Rank, BoundsIndex>& bounds,
                  const Name& name) {
  check_box(call, box);
  for (int axis = 0; axis < Rank; ++axis) {
    if (box.begin[axis] < bounds.begin[axis] || box.end[axis] > bounds.end[axis]) {
      fail(call,
           "the box " + to_string(box) + " reaches outside " + name() + ", which is " + to_string(bounds));
    }
  }
}

/// The cell that comes `position` cells after the first, in index order.
template <int Rank, class Index>
KOKKOS_FUNCTION constexpr Coordinates<Rank, Index> cell_at(const Box<Rank, Index>& box,
                                                           std::int64_t position) {
  Coordinates<Rank, Index> cell;
  for (int axis = Rank - 1; axis > 0; --axis) {
    cell[axis] = static_cast<Index>(box.begin[axis] + position % box.extent(axis));
    position /= box.extent(axis);
  }
  cell[0] = static_cast<Index>(box.begin[0] + position);
  return cell;
}

/// The same for a box whose positions fit both 32 bits and `Index`. A 64-bit division is slower, above all on
/// a GPU.
template <int Rank, class Index>
KOKKOS_FORCEINLINE_FUNCTION Coordinates<Rank, Index> cell_in_small_box(const Box<Rank, Index>& box,
                                                                       std::uint32_t position) {
  Coordinates<Rank, Index> cell;
  for (int axis = Rank - 1; axis > 0; --axis) {
    const auto extent = static_cast<std::uint32_t>(box.extent(axis));
    const std::uint32_t slower = position / extent;
    cell[axis] = box.begin[axis] + static_cast<Index>(position - slower * extent);
    position = slower;
  }
  cell[0] = box.begin[0] + static_cast<Index>(position);
  return cell;
}

/// The inverse of `cell_at`.
template <int Rank, class Index>
KOKKOS_FUNCTION constexpr std::int64_t position_of(const Box<Rank, Index>& box,
                                                   const Coordinates<Rank, Index>& cell) {
  std::int64_t position = 0;
  for (int axis = 0; axis < Rank; ++axis) {
    position = position * box.extent(axis) + (static_cast<std::int64_t>(cell[axis]) - box.begin[axis]);
  }
  return position;
}

}  // namespace detail
}  // namespace blockfold
