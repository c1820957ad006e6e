#pragma once

#include <cstdint>

namespace blockfold {

/// What the coordinates are, starting from the last index, which is the fastest. A mesh with fewer axes has
/// the first ones named here, and its volumes take in the whole of each missing angle and a unit of missing
/// length.
enum class Geometry : std::uint8_t {
  /// x, y, z
  cartesian,
  /// R, φ, z
  cylindrical,
  /// R, z, φ
  cylindrical_rz,
  /// r, θ, φ
  spherical,
};

}  // namespace blockfold
