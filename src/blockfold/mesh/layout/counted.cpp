#include <blockfold/mesh/layout/counted.hpp>

#include <blockfold/core/error.hpp>

namespace blockfold::detail::layout {
namespace {

/// The cells of a coarser level that lie wholly in a fine box, or with `partly` that meet it.
Region coarsened(const Layout& layout, const Block& fine, int level, bool partly) {
  Region box;
  for (int axis = 0; axis < axes; ++axis) {
    const std::int64_t ratio = layout.scale(level)[axis] / layout.scale(fine.level)[axis];
    box.begin[axis] = (fine.box.begin[axis] + (partly ? 0 : ratio - 1)) / ratio;
    box.end[axis] = (fine.box.end[axis] + (partly ? ratio - 1 : 0)) / ratio;
  }
  return box;
}

}  // namespace

std::vector<Region> counted_regions(const Layout& layout, int block, const Point& staggered) {
  const auto& [box, level] = layout.blocks()[block];
  const bool centred = staggered == Point{};
  std::vector<Layout::Neighbour> neighbours;
  if (!centred || !layout.is_tiling()) layout.neighbours(block, staggered, neighbours);

  std::vector<Region> holes;
  for (const auto& [number, shift] : neighbours) {
    const Block& other = layout.blocks()[number];
    if (other.level > level) {
      holes.push_back(coarsened(layout, other, level, false).shifted(shift).grown({}, staggered));
    } else if (other.level == level && centred) {
      if (number != block) fail("Mesh", layout.describe(block) + ", overlaps " + layout.describe(number));
    } else if (other.level == level && other.box.shifted(shift).begin > box.begin) {
      holes.push_back(other.box.shifted(shift).grown({}, staggered));
    }
  }
  std::vector<Region> regions = subtract(box.grown({}, staggered), holes);

  for (const auto& [number, shift] : neighbours) {
    if (!centred || layout.blocks()[number].level <= level) continue;
    const Region touched = coarsened(layout, layout.blocks()[number], level, true);
    for (const Region& region : regions) {
      if (!region.meets(touched)) continue;
      fail("Mesh", layout.describe(number) + ", covers only part of a cell of " + layout.describe(block));
    }
  }
  for (Region& region : regions) region = region.shifted(box.begin, -1);
  return regions;
}

}  // namespace blockfold::detail::layout
