#pragma once

#include <cstdint>

#include <blockfold/detail/host/load/raw_tile.hpp>

namespace blockfold::detail::simd {

/// Where the compiled kernels put what they have summed with no rounding.
struct ExactSink {
  void* total;
  /// Adds ±`mantissa` × 2^`exponent`.
  void (*add_scaled)(void* total, std::uint64_t mantissa, int exponent, bool negative);
  void (*add_value)(void* total, double value);
};

/// A sum of mantissas for each sign and exponent. Its speed does not depend on how widely the values spread.
class ExponentTable {
 public:
  // The sums are left uninitialised until they are first needed.
  ExponentTable() {}  // NOLINT(modernize-use-equals-default): that would let an owner zero them.

  /// Adds the normal numbers in the tile's whole packets, and ignores the rest.
  template <class T>
  void add(const host::TypedTile<T>& tile, const ExactSink& sink);

  /// Moves all that it holds to the sink.
  void drain(const ExactSink& sink);

 private:
  static constexpr int exponents = 2048;

  bool in_use_ = false;
  std::uint64_t sums_[2 * exponents];
};

}  // namespace blockfold::detail::simd
