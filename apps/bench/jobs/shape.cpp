#include "shape.hpp"

#include <algorithm>

namespace bench {

std::size_t Shape::stored() const {
  const std::size_t row = side + 2 * ghosts;
  return row * row * (planes + 2 * ghost_planes()) * variables * blocks;
}

Shape shape_for(int dimensions, int side, bool in_cache, int arrays) {
  // A row's ghosts share its cache lines, so they are read too. Ghost rows and planes are not.
  const int plane_bytes = arrays * side * (side + 2 * ghosts) * static_cast<int>(sizeof(double));
  const int all_planes = (in_cache ? 2 << 20 : 128 << 20) / plane_bytes;
  // A large cube does not fit in cache, so it is cut to a slab. Even counts can be coarsened, and shared
  // equally by two threads.
  const int planes = dimensions == 2 ? 1 : std::clamp(all_planes / 4 * 2, 2, side);
  const int pairs = all_planes / planes / 2;
  return {dimensions, 2 * (in_cache ? std::max(pairs, 1) : pairs + 1), planes, side};
}

}  // namespace bench
