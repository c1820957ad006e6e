#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <blockfold/detail/formats/readers/leaves.hpp>
#include <blockfold/detail/formats/readers/vtk_file.hpp>

// Athena++ writes a VTK file for each block, as NAME.block7.out1.00003.vtk. None has the block's level, its
// logical location, the width of its ghosts, or the domain.

namespace blockfold::formats::detail {

struct BlockFiles {
  /// In the order of their numbers.
  std::vector<Path> paths;
  /// The first block's number that has no file, if a later one has.
  std::optional<std::int64_t> first_absent;
};

/// The files whose names differ from this one's only in the block. Nothing if its name has no block.
std::optional<BlockFiles> block_files(const Path& path);

struct PlacedBlocks {
  Leaves leaves;
  /// On each side of each axis that is not flat.
  std::int64_t ghosts = 0;
};

/// From the faces of blocks of one size. Nothing unless the blocks fill a box exactly once.
std::optional<PlacedBlocks> place_blocks(const std::vector<PointLines>& blocks);

}  // namespace blockfold::formats::detail
