#pragma once

#include <cstdint>
#include <vector>

#include <blockfold/detail/mesh/layout/layout.hpp>
#include <blockfold/mesh/logical_location.hpp>

// The blocks of a mesh, from the leaves of a tree.

namespace blockfold::detail::layout {

/// Throws if a location is not in the tree.
std::vector<Block> place_leaves(const Domain& domain, const Point& sizes, int root_level,
                                const std::vector<LogicalLocation>& leaves);

/// One level of a tree, in units of its blocks.
struct TreeLevel {
  /// How many blocks span the domain. Each number is a multiple of that on the level before.
  Point blocks;
  /// They must be inside the domain.
  std::vector<Point> leaves{};
};

enum class Cover : std::uint8_t { whole, gaps, overlaps };

/// How the leaves of these levels, from the root level on, cover the domain. Overlaps are reported before
/// gaps.
Cover cover_of(std::vector<TreeLevel> levels);

/// Throws unless the blocks that `place_leaves` gave cover the grid exactly once. A root level that is too
/// low would otherwise shrink them all into one corner, unnoticed.
void check_leaves_fill_grid(const Layout& layout, int root_level);

}  // namespace blockfold::detail::layout
