#pragma once

#include <blockfold/detail/host/kernels/kernels.hpp>

namespace blockfold::detail::simd {

/// Searches a tile for the values that may reach a bound. Those are NaN and, if the extreme is the `least`,
/// all that are not above the bound, or else all that are not below it.
struct Search {
  const host::RawTile* tile;
  const Extreme* extreme;
  bool least;
};

/// An index from `from` on, before which no value may reach the bound. Unless it lies beyond the whole
/// packets, that value may.
template <class T>
int skip_to_bound(const Search& search, double bound, int from);

template <>
int skip_to_bound<float>(const Search& search, double bound, int from);

template <>
int skip_to_bound<double>(const Search& search, double bound, int from);

}  // namespace blockfold::detail::simd
