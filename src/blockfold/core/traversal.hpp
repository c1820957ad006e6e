#pragma once

#include <cstdint>

#include <blockfold/core/box.hpp>

namespace blockfold::detail {

/// The order in which an engine visits the cells of a box. `last_fastest` is index order.
enum class Traversal : std::uint8_t { last_fastest, first_fastest };

/// Puts the axes of a point in the traversal's order, slowest first. It is its own inverse.
template <Traversal Order, int Rank, class Index>
KOKKOS_FORCEINLINE_FUNCTION constexpr Coordinates<Rank, Index> arrange(
    const Coordinates<Rank, Index>& point) {
  if constexpr (Order == Traversal::last_fastest) {
    return point;
  } else {
    Coordinates<Rank, Index> reversed;
    for (int axis = 0; axis < Rank; ++axis) reversed[axis] = point[Rank - 1 - axis];
    return reversed;
  }
}

template <Traversal Order, int Rank, class Index>
KOKKOS_FUNCTION constexpr Box<Rank, Index> arrange(const Box<Rank, Index>& box) {
  return {arrange<Order>(box.begin), arrange<Order>(box.end)};
}

/// Splits `total` items into `parts` nearly equal runs, and gives the first item of run `part`.
KOKKOS_INLINE_FUNCTION constexpr std::int64_t share_begin(std::int64_t total, std::int64_t parts,
                                                          std::int64_t part) {
  const std::int64_t extra = total % parts;
  return part * (total / parts) + (part < extra ? part : extra);
}

KOKKOS_INLINE_FUNCTION constexpr std::int64_t divide_up(std::int64_t total, std::int64_t size) {
  return total / size + (total % size != 0 ? 1 : 0);
}

}  // namespace blockfold::detail
