#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <blockfold/detail/formats/readers/spacing.hpp>

namespace blockfold::formats::detail {

/// The faces that a file stores for one axis of some blocks.
struct Faces {
  int axis;
  /// The blocks' number along the axis, on their level.
  std::int64_t location;
  int level;
  std::vector<double> coordinates;
};

/// All those of one axis, without their ghosts. Each has two cells or more, and all have as many.
using AxisFaces = std::vector<Faces*>;

/// What a file says of its domain along an axis.
struct DeclaredAxis {
  double lower;
  double upper;
  /// The cells of level 0, and the ratio of their widths. With no cells they are even, and are counted from
  /// the faces.
  std::int64_t cells = 0;
  double ratio = 1;
};

/// The lowest and the highest of the faces.
DeclaredAxis hull_of(const AxisFaces& all);

/// The spacing of such a domain, if it gives all the faces to within their precision, `epsilon`. Unless
/// `are_located`, it sets their locations.
std::optional<Spacing> fit_spacing(const AxisFaces& all, const DeclaredAxis& domain, double epsilon,
                                   bool are_located);

}  // namespace blockfold::formats::detail
