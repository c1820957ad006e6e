#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <blockfold/core/box.hpp>
#include <blockfold/mesh/axis.hpp>
#include <blockfold/mesh/geometry.hpp>

// What a mesh is built from.

namespace blockfold {

/// A mesh's whole domain. The axes are in the order of the indices, so x is last.
template <int Rank>
struct Grid {
  std::array<Axis, Rank> axes;
  Geometry geometry = Geometry::cartesian;
};

template <int Rank>
struct MeshBlock {
  /// Its interior, in the global indices of its level.
  Box<Rank, std::int64_t> box;
  /// 0 is the coarsest.
  int level = 0;
  /// For any axis, the block's own face coordinates in place of the grid's.
  std::array<std::vector<double>, Rank> faces{};
};

/// Which of a list of all the blocks this process holds, for a code that does its own communication.
struct OwnBlocks {
  int first = 0;
  int count = 0;
  /// What a located cell of these gives as its `owner`.
  int rank = 0;
};

}  // namespace blockfold
