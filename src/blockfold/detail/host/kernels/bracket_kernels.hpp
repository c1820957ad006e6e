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
  int inside;
  int above_upper;
  bool has_nan;
  /// The indices of those that are strictly between the ends. A few more are written, and mean nothing.
  int inside_cells[host::max_tile_cells + 4];
};

/// For `float`, `double`, `int32_t` and `int64_t`. It compares integers, so -0 is less than +0, and no
/// floating-point mode can change the order.
template <class T>
struct BracketKernel {
  static void run(const host::RawTile& tile, OrdinalLane<T> lower, OrdinalLane<T> upper, Bracketed& found);
};

/// Some weights as whole multiples of the last bit of one exponent. Each is cut in two, so that a tile's
/// halves can be summed in 64 bits.
struct CutWeights {
  static constexpr int low_bits = 53;

  struct Sums {
    std::uint64_t low;
    std::uint64_t high;
  };

  alignas(64) std::uint64_t lows[host::max_tile_cells];
  alignas(64) std::uint64_t highs[host::max_tile_cells];
  int size;

  /// Takes the bits of whole packets of finite weights, none negative, whose biased exponents are at most
  /// `exponent + low_bits`. Returns false if one that is not zero is below `exponent`, which is at least 1.
  bool cut(const std::uint64_t* weights, int count, int exponent);

  /// Of the cells whose ordinals are at most `bound`.
  Sums sum_up_to(const std::int64_t* ordinals, std::int64_t bound) const;
};

/// The greatest upper half of some words. Of doubles, it tells the sign and exponent of the greatest.
std::uint32_t greatest_upper_half(const std::uint64_t* numbers, int count);

}  // namespace blockfold::detail::simd
