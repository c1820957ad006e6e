#pragma once

#include <cstdint>

namespace blockfold {

/// The coordinate system of a grid. Each value lists its coordinates starting from the last index, i. A mesh
/// with fewer than three axes has the first coordinates in the list. Its volumes then include the full range
/// of each missing angle, and one unit of each missing length.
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
