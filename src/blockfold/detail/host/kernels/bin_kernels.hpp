#pragma once

#include <blockfold/detail/host/load/raw_tile.hpp>

namespace blockfold::detail::simd {

/// Some bins, and whether arithmetic can find a key's. If they are `even`, (key - `lower`) × `scale` has the
/// key's bin as its whole part whenever its fraction is between `above` and `below`, and is never a whole bin
/// out.
struct BinGrid {
  int bins = 0;
  bool even = false;
  double lower = 0;
  double upper = 0;
  double scale = 0;
  double above = 0;
  double below = 0;
  /// Whether a key that equals `upper` is over the bins, and not in the last.
  bool half_open = false;
};

template <class T>
struct BinKernel {
  /// Writes the bins of the keys in a tile's whole packets, for an even grid. A key that is NaN or too near
  /// an edge gets -1. Returns whether there was any such.
  static bool find(const host::RawTile& keys, const BinGrid& grid, int* bins);
};

}  // namespace blockfold::detail::simd
