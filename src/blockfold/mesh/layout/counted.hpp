#pragma once

#include <vector>

#include <blockfold/mesh/layout/layout.hpp>

namespace blockfold::detail::layout {

/// The parts of a block that a reduction takes, in its own indices and in index order. `staggered` is 1 for
/// an axis whose values are on faces, and otherwise 0. A place that several blocks hold is counted by the
/// finest, and among those by the one that begins last. Throws if blocks overlap in a way that would count
/// something twice.
std::vector<Region> counted_regions(const Layout& layout, int block, const Point& staggered);

}  // namespace blockfold::detail::layout
