#pragma once

#include <cstdint>
#include <type_traits>

#include <blockfold/detail/host/load/raw_tile.hpp>

namespace blockfold::detail::simd {

/// An integer as wide as a cell, which has the order of its value.
template <class T>
using OrdinalLane = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

/// How the cells of a tile's whole packets lie about a bracket.
struct Bracketed {
  int below_lower;
  int above_lower;
  int above_upper;
  bool has_nan;
  /// A bit for each cell that is strictly between the ends.
  std::uint64_t inside[host::max_tile_cells / 64];
};

/// For `float`, `double`, `int32_t` and `int64_t`. It compares integers, so -0 is less than +0, and no
/// floating-point mode can change the order.
template <class T>
struct BracketKernel {
  static void run(const host::RawTile& tile, OrdinalLane<T> lower, OrdinalLane<T> upper, Bracketed& found);
};

}  // namespace blockfold::detail::simd
