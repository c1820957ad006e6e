#pragma once

#include <cstdint>

#include <blockfold/detail/host/load/raw_tile.hpp>

namespace blockfold::detail::simd {

/// What is made of a value x, and of its weight w.
enum class Term : std::uint8_t {
  /// x², rounded.
  square,
  /// That, and as a second term what the rounding lost.
  whole_square,
  /// w x
  product,
  /// w |x|
  product_magnitude,
  /// w x², with both products rounded.
  weighted_square,
};

/// Writes a term for each double of a tile, to `first` and for `whole_square` also to `second`. These have
/// room for whole packets. Returns false if a double may not hold some term, and then the terms mean nothing.
bool make_terms(Term term, const host::RawTile& values, const double* weights, double* first, double* second);

}  // namespace blockfold::detail::simd
