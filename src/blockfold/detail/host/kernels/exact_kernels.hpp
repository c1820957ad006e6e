#pragma once

#include <bit>
#include <cstdint>

#include <blockfold/detail/host/kernels/exponent_table.hpp>
#include <blockfold/detail/host/load/raw_tile.hpp>

namespace blockfold::detail::simd {

/// The bits in which a tile's values are expected to lie: each magnitude is below 2^`top`, and is used up by
/// `rounds` rounds of peeling. With no rounds, the values are expected to need the table.
struct ExponentWindow {
  int top = 0;
  int rounds = 0;
};

inline constexpr int round_bits = 51;

/// What a round adds to each value, and then subtracts.
inline double shifter(int top, int round) {
  const int exponent = top - (round + 1) * round_bits + 52;
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U | std::uint64_t{1} << 51U);
}

template <class T>
struct ExactKernel {
  /// Adds a tile's values to `total` with no rounding; some may stay in `table` until that is drained.
  /// `window` is a guess, which saves a pass if it is right, and is updated for the next tile.
  static void add(const host::RawTile& tile, ExponentWindow& window, ExponentTable& table,
                  const ExactSink& total);
};

/// The same for the products of values, or of their magnitudes, and weights, in the whole packets of up to a
/// tile. Adds nothing, and returns false, unless they lie close together and well within the range of a
/// double.
bool add_products(const double* values, const double* weights, int size, bool magnitudes,
                  ExponentWindow& window, const ExactSink& total);

/// The same, where each value is the rounded product of `left` and `right`.
bool add_products(const double* left, const double* right, const double* weights, int size,
                  ExponentWindow& window, const ExactSink& total);

}  // namespace blockfold::detail::simd
