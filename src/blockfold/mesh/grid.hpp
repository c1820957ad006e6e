#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <blockfold/core/box.hpp>
#include <blockfold/mesh/axis.hpp>
#include <blockfold/mesh/geometry.hpp>

// What a mesh is built from.

namespace blockfold {

/// The whole domain of a mesh: its `axes`, and the `geometry` that gives cells their volumes. The axes are in
/// the order of the indices, so x is last.
template <int Rank>
struct Grid {
  std::array<Axis, Rank> axes;
  Geometry geometry = Geometry::cartesian;
};

/// The place of one block in a grid, from which a `Mesh` is built.
template <int Rank>
struct MeshBlock {
  /// The block's interior, in the global indices of its level.
  Box<Rank, std::int64_t> box;
  /// The block's level of refinement, where 0 is the coarsest.
  int level = 0;
  /// For each axis, the block's own face coordinates, or an empty list to use the grid's.
  std::array<std::vector<double>, Rank> faces{};
};

/// Says which blocks this process holds, out of a list of the blocks of all processes. It is for a code that
/// does its own communication.
struct OwnBlocks {
  /// The place in the list of this process's first block.
  int first = 0;
  /// The number of blocks that this process holds, from `first` on.
  int count = 0;
  /// The number that a located cell of these blocks reports as its `owner`.
  int rank = 0;
};

}  // namespace blockfold
