#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "support/mesh_groups.hpp"

// What a projection should hold, from the overlap of each cell with each output.

namespace test {

/// `refined_blocks`, with a third level inside the second.
inline Blocks three_levels() {
  Blocks blocks = refined_blocks();
  blocks.insert(blocks.begin() + 3, {{{10, 12, 20}, {14, 18, 34}}, 2});
  return blocks;
}

/// The indices of this level measure all the others.
inline constexpr int ruler_level = 4;

using Ruled = bf::Box<3, std::int64_t>;

inline Ruled ruled(const Ruled& box, const bf::Coordinates<3>& levels) {
  Ruled result;
  for (int axis = 0; axis < 3; ++axis) {
    result.begin[axis] = box.begin[axis] << (ruler_level - levels[axis]);
    result.end[axis] = box.end[axis] << (ruler_level - levels[axis]);
  }
  return result;
}

inline Ruled common(Ruled a, const Ruled& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a.begin[axis] = std::max(a.begin[axis], b.begin[axis]);
    a.end[axis] = std::min(a.end[axis], b.end[axis]);
  }
  return a;
}

/// A projection of a mesh whose levels halve each axis.
struct Image {
  bf::Coordinates<3> levels;
  std::array<bool, 3> kept;
  Ruled box;

  std::int64_t outputs() const {
    std::int64_t count = 1;
    for (int axis = 0; axis < 3; ++axis) count *= kept[axis] ? box.extent(axis) : 1;
    return count;
  }

  Ruled region_of(std::int64_t output) const {
    Ruled region = box;
    for (int axis = 2; axis >= 0; --axis) {
      if (!kept[axis]) continue;
      region.begin[axis] += output % box.extent(axis);
      region.end[axis] = region.begin[axis] + 1;
      output /= box.extent(axis);
    }
    return ruled(region, levels);
  }
};

/// Calls `visit(output, spot, overlap)` for each cell that no finer block covers and each output that it
/// meets. An output's cells come by block and then by index.
inline void for_each_overlap(const bf::Mesh<3>& mesh, const Image& image,
                             const std::function<void(std::int64_t, const Spot&, const Ruled&)>& visit) {
  const auto evenly = [](const Ruled& box, int level) { return ruled(box, {level, level, level}); };
  std::vector<Ruled> regions(image.outputs());
  for (std::int64_t output = 0; output < image.outputs(); ++output) regions[output] = image.region_of(output);
  for (const Spot& spot : spots_of(mesh)) {
    const auto [k, j, i] = spot.global;
    const Ruled cell = evenly({{k, j, i}, {k + 1, j + 1, i + 1}}, spot.level);
    bool left_out = common(cell, ruled(image.box, image.levels)).empty();
    for (int block = 0; block < mesh.block_count() && !left_out; ++block) {
      left_out =
          mesh.level(block) > spot.level && !common(cell, evenly(mesh.box(block), mesh.level(block))).empty();
    }
    for (std::int64_t output = 0; !left_out && output < image.outputs(); ++output) {
      if (const Ruled overlap = common(cell, regions[output]); !overlap.empty()) visit(output, spot, overlap);
    }
  }
}

inline Groups image_groups(const bf::Mesh<3>& mesh, const Image& image) {
  Groups groups(image.outputs());
  for_each_overlap(mesh, image, [&](std::int64_t output, const Spot& spot, const Ruled& /*overlap*/) {
    Member member{output, value_at(spot), spot.global};
    for (std::int64_t& middle : member.order) middle = (2 * middle + 1) << (ruler_level - spot.level);
    groups[output].push_back(member);
  });
  return groups;
}

}  // namespace test
