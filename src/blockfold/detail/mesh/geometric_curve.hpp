#pragma once

#include <cmath>
#include <cstdint>

// The curve that the faces of an axis follow, on every level, if its cells grow by a constant ratio. A
// position along it is a share of the level's cells, from 0 to 1.

namespace blockfold::detail::geometric_curve {

/// The curve's one parameter, for `cells` cells of which each is `ratio` times as wide as the one before.
inline double growth(std::int64_t cells, double ratio) {
  return static_cast<double>(cells) * std::log(ratio);
}

/// The share of the axis's length that the first `share` of the cells take up.
inline double length(double growth, double share) {
  return growth == 0 ? share : std::expm1(growth * share) / std::expm1(growth);
}

}  // namespace blockfold::detail::geometric_curve
