#pragma once

#include <cstdint>
#include <vector>

#include <blockfold/detail/mesh/layout/layout.hpp>

namespace blockfold::detail::layout {

/// How many ghosts on each side have a position and a width.
inline constexpr int measured_ghosts = 8;

/// For each axis of each of this process's blocks, the coordinates and widths of its cells, and their factors
/// of a volume. Both depend on the level and the global index alone, so blocks that are in line share their
/// entries.
struct Measures {
  std::vector<double> positions;
  std::vector<double> widths;
  std::vector<double> factors;
  /// Where each block's first interior cell is.
  std::vector<Point> offsets;
};

Measures measure(const Layout& layout, const Point& staggered);

/// Why a cell cannot have these faces, or null if it can.
const char* broken_rule(const Domain& domain, int axis, double lower, double upper);

/// A cell's volume is the product of these, from the first axis on.
double volume_factor(const Domain& domain, int axis, double lower, double upper);

/// How much of a block's cell, by volume, lies in the cells from `begin` up to `end` of a finer level. They
/// must all be in that one. A block's own faces are divided equally.
double volume_share(const Layout& layout, int block, int axis, int level, std::int64_t begin,
                    std::int64_t end);

}  // namespace blockfold::detail::layout
