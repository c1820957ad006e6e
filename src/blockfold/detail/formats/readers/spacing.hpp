#pragma once

#include <cstdint>

#include <blockfold/detail/mesh/geometric_curve.hpp>

namespace blockfold::formats::detail {

namespace geometric_curve = blockfold::detail::geometric_curve;

/// The cells along one axis of a domain, which grow by a constant ratio. A level has twice as many as the one
/// before. Faces and widths that follow from it keep their precision on any level, as stored faces do not.
/// Unlike an `Axis`, it can be fitted to a file's faces, and need not begin on level 0.
struct Spacing {
  double lower = 0;
  double upper = 0;
  /// On level `level`.
  std::int64_t cells = 0;
  int level = 0;
  /// That of the geometric curve. It is 0 if the cells are even.
  double growth = 0;

  /// The share of all its level's cells that come before an index.
  double share(std::int64_t index, int on_level) const;

  /// The coordinate at such a share.
  double at(double share) const;

  double width(std::int64_t index, int on_level) const;

  /// Changes `growth` by up to `slack`, so that `at(share)` comes as near as it can to a coordinate.
  void pass_through(double share, double coordinate, double slack);
};

}  // namespace blockfold::formats::detail
