#pragma once

#include <blockfold/detail/host/kernels/exponent_table.hpp>
#include <blockfold/detail/host/load/raw_tile.hpp>

// Several exact sums in one loop. Alone, each sum finds the range of its terms and passes them through a
// buffer. Here the ranges follow from those of the values x and the weights w, and the terms stay in
// registers.

namespace blockfold::detail::simd {

/// Where the sums go. One that is not wanted has no `total`. Products are rounded as in reducer/terms.hpp.
struct MomentSinks {
  /// x, or w x.
  ExactSink values{};
  /// |x|, or w |x|.
  ExactSink magnitudes{};
  /// x², or w x².
  ExactSink squares{};
  /// x² with no rounding. Only without weights.
  ExactSink whole_squares{};
  /// w
  ExactSink weights{};
};

// These add nothing, and return false, if some cell is not finite or the cells span too many binades.

bool add_moments(const host::TypedTile<float>& tile, const MomentSinks& sinks);
bool add_moments(const host::TypedTile<double>& tile, const MomentSinks& sinks);
bool add_moments(const host::TypedTile<double>& values, const host::TypedTile<double>& weights,
                 const MomentSinks& sinks);

/// What one pass finds of whole packets of cells that lie together. Several sets of sums can share it.
struct Survey {
  /// Both are NaN unless every cell is finite. A zero may have either sign.
  double least;
  double greatest;
  /// The biased exponents of the largest cell, and of the smallest that is not zero.
  int highest;
  int lowest;
};

Survey survey(const double* cells, int count);

/// Such packets, which are read in place.
struct MomentColumns {
  int count;
  const double* values;
  Survey of_values;
  /// Null if there are none.
  const double* weights;
  /// Whether every weight is the first.
  bool is_even;
};

bool add_moments(const MomentColumns& columns, const MomentSinks& sinks);

}  // namespace blockfold::detail::simd
