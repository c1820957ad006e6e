#pragma once

#include <cstdint>
#include <vector>

#include <blockfold/detail/mesh/layout/layout.hpp>

// A projection has one output for each cell of some level, on the axes that it keeps. A coarser cell of the
// mesh is cut into a part for each output that it reaches, and any other cell is a single part.

namespace blockfold::detail::layout {

struct Projection {
  Point levels;
  /// 1 for an axis that is kept, and 0 for one that is reduced.
  Point kept;
  /// What is projected, in the indices of each axis's level.
  Region box;
};

/// The parts of one of this process's blocks.
struct PartedBlock {
  /// Its number among this process's.
  int source;
  int level;
  /// On a kept axis, this counts from the start of the projection's box.
  Region box;
  /// Where its first part is in the tables of cells and shares.
  Point offsets;
  /// The parts that a reduction takes, in indices from 0.
  std::vector<Region> counted;
};

/// How the cells of one level are cut.
struct PartedLevel {
  /// How many parts a cell has, and how many of the smallest parts or outputs make one of them.
  Point split;
  Point scale;
  /// The parts that reach into the projection's box.
  Region wanted;
};

struct Parts {
  /// Those that have any part.
  std::vector<PartedBlock> blocks;
  std::vector<PartedLevel> levels;
  /// Along each axis of each block: a part's cell in the block's own indices, and its share of that cell's
  /// volume. Blocks that are in line have the same entries.
  std::vector<int> cells;
  std::vector<double> shares;
  /// How many outputs a kept axis has, and how many cells of level 0 a reduced one.
  Point extents;
  /// How many of the smallest parts make one of those.
  Point scale;
};

/// Throws unless the projection fits the layout.
Parts cut_into_parts(const Layout& layout, const Projection& projection);

/// The same projection, of only those cells that lie at `position` on an axis. A position on a face takes the
/// cells above it, if there are any.
Projection sliced(const Layout& layout, Projection projection, int axis, double position);

}  // namespace blockfold::detail::layout
