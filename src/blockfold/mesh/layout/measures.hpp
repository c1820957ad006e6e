#pragma once

#include <vector>

#include <blockfold/mesh/layout/layout.hpp>

namespace blockfold::detail::layout {

/// For each axis of each of this process's blocks, the coordinates of its values, and their factors of a
/// volume. Both depend on the level and the global index alone, so blocks that are in line share their
/// entries.
struct Measures {
  std::vector<double> positions;
  std::vector<double> factors;
  /// Where each block's entries begin.
  std::vector<Point> offsets;
  /// False if the values are staggered, and the cells around them do not tile the domain or are not known.
  bool has_volumes = true;
};

Measures measure(const Layout& layout, const Point& staggered);

}  // namespace blockfold::detail::layout
