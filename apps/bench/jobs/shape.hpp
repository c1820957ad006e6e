#pragma once

#include <array>
#include <cstddef>

namespace bench {

inline constexpr int variables = 5;
inline constexpr int ghosts = 2;
inline constexpr std::array row_lengths{8, 12, 16, 28, 32, 40, 64, 90};

/// Blocks of `planes` × `side` × `side` cells. In 2-D there is one plane, and no ghost plane.
struct Shape {
  int dimensions;
  int blocks;
  int planes;
  int side;

  int ghost_planes() const { return dimensions == 3 ? ghosts : 0; }

  /// The values in the state, with their ghosts.
  std::size_t stored() const;
};

/// The shape on which a job that reads `arrays` variables reads about 2 MB, or else at least 128 MiB.
Shape shape_for(int dimensions, int side, bool in_cache, int arrays);

}  // namespace bench
