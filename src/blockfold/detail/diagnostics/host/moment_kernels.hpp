#pragma once

#include <array>

#include <blockfold/detail/host/kernels/exponent_table.hpp>

namespace blockfold::detail::simd {

/// Where the exact sums over the values x and the weights w go: x, |x|, x², what the rounding of x² lost, w, w x,
/// w |x| and w x². A sink with no total is left out. Each product is rounded as the exact reducers round it.
using MomentSinks = std::array<ExactSink, 8>;

/// Adds a tile of whole packets. `weights` may be null. If the cells are not finite, or span too many binades, it
/// adds nothing and returns false.
///
/// The ranges of all the terms follow from those of x and w, so the terms can stay in registers.
bool add_moments(const double* values, const double* weights, int count, const MomentSinks& sinks);

}  // namespace blockfold::detail::simd
