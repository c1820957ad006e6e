#pragma once

#include <vector>

#include <blockfold/detail/mesh/layout/layout.hpp>
#include <blockfold/mesh/logical_location.hpp>

// The blocks of a mesh, from the leaves of a tree.

namespace blockfold::detail::layout {

/// Throws if a location is not in the tree.
std::vector<Block> place_leaves(const Domain& domain, const Point& sizes, int root_level,
                                const std::vector<LogicalLocation>& leaves);

/// Throws unless the blocks are together as large as the grid. A root level that is too low would otherwise
/// shrink them all into one corner, unnoticed.
void check_leaves_fill_grid(const Layout& layout, int root_level);

}  // namespace blockfold::detail::layout
