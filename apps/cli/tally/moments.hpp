#pragma once

#include <blockfold/detail/host/kernels/exponent_table.hpp>

namespace cli {

/// Where the exact sums over the values x and the weights w go. Each product is rounded as the library's
/// exact reducers round it.
struct MomentSinks {
  using Sink = blockfold::detail::simd::ExactSink;

  /// x, |x|, x², and what the rounding of x² lost.
  Sink values, magnitudes, squares, square_errors;
  /// w, w x, w |x| and w x².
  Sink weights, products, product_magnitudes, weighted_squares;
};

/// Adds a tile of whole groups. `weights` may be null, and none is negative. If the cells are not finite, or
/// span too many binades, it adds nothing and returns false.
///
/// A fused call finds the range of each sum's terms, and passes them through a buffer. Here the ranges follow
/// from those of x and w, and the terms stay in registers, which takes a third of the time.
bool add_moments(const double* values, const double* weights, int count, const MomentSinks& sinks);

}  // namespace cli
