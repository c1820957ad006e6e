#include <blockfold/mesh/layout/counted.hpp>

#include <algorithm>
#include <utility>

#include <blockfold/core/error.hpp>

namespace blockfold::detail::layout {
namespace {

/// The values of a coarser level that lie wholly in a fine block, or with `partly` that meet it.
Region coarsened(const Layout& layout, const Block& fine, int level, const Point& staggered, bool partly) {
  Region box;
  for (int axis = 0; axis < axes; ++axis) {
    const std::int64_t ratio = layout.scale(level)[axis] / layout.scale(fine.level)[axis];
    const bool outwards = partly && staggered[axis] == 0;
    box.begin[axis] = (fine.box.begin[axis] + (outwards ? 0 : ratio - 1)) / ratio;
    box.end[axis] = (fine.box.end[axis] + (outwards ? ratio - 1 : 0)) / ratio + staggered[axis];
  }
  return box;
}

/// What some values span on the finest level. A face is a single place on its axis.
Region on_finest(const Layout& layout, const Region& values, int level, const Point& staggered) {
  return values.grown({}, {-staggered[0], -staggered[1], -staggered[2]})
      .scaled(layout.scale(level))
      .grown({}, staggered);
}

bool is_covered(const Region& region, const std::vector<Region>& covers) {
  std::vector<Region> open{region};
  while (!open.empty()) {
    Region rest = open.back();
    open.pop_back();
    const auto cover = std::ranges::find_if(covers, [&](const Region& other) { return other.meets(rest); });
    if (cover == covers.end()) return false;
    for (int axis = 0; axis < axes; ++axis) {
      if (rest.begin[axis] < cover->begin[axis]) open.emplace_back(rest).end[axis] = cover->begin[axis];
      if (rest.end[axis] > cover->end[axis]) open.emplace_back(rest).begin[axis] = cover->end[axis];
      rest.begin[axis] = std::max(rest.begin[axis], cover->begin[axis]);
      rest.end[axis] = std::min(rest.end[axis], cover->end[axis]);
    }
  }
  return true;
}

/// Whether several regions cover each of a coarse region's values. They need not cover what lies between
/// faces.
bool are_covered(const Layout& layout, const Region& values, int level, const Point& staggered,
                 const std::vector<Region>& covers) {
  if (is_covered(on_finest(layout, values, level, staggered), covers)) return true;
  Region layers = values;
  for (int axis = 0; axis < axes; ++axis) {
    if (staggered[axis] == 0) layers.end[axis] = layers.begin[axis] + 1;
  }
  for (std::int64_t count = 0; count < layers.size(); ++count) {
    Region layer = values;
    std::int64_t rest = count;
    for (int axis = 0; axis < axes; rest /= layers.extent(axis++)) {
      if (staggered[axis] == 0) continue;
      layer.begin[axis] += rest % layers.extent(axis);
      layer.end[axis] = layer.begin[axis] + 1;
    }
    if (!is_covered(on_finest(layout, layer, level, staggered), covers)) return false;
  }
  return true;
}

}  // namespace

bool has_priority(const Layout& layout, const Layout::Neighbour& a, const Layout::Neighbour& b) {
  return std::pair(a.shift, layout.blocks()[a.block].box.begin) >
         std::pair(b.shift, layout.blocks()[b.block].box.begin);
}

std::vector<Region> counted_regions(const Layout& layout, int block, const Point& staggered) {
  const Region& box = layout.blocks()[block].box;
  const int level = layout.blocks()[block].level;
  const bool centred = staggered == Point{};
  std::vector<Layout::Neighbour> neighbours;
  if (!centred || !layout.is_tiling()) layout.neighbours(block, staggered, neighbours);

  std::vector<Region> holes;
  std::vector<Region> finer;
  for (const auto& [number, shift] : neighbours) {
    const Block& other = layout.blocks()[number];
    if (other.level > level) {
      holes.push_back(coarsened(layout, other, level, staggered, false).shifted(shift));
      finer.push_back(on_finest(layout, other.box.grown({}, staggered), other.level, staggered)
                          .shifted(Region{shift, shift}.scaled(layout.scale(level)).begin));
    } else if (other.level == level && centred) {
      if (number != block) fail("Mesh", layout.describe(block) + ", overlaps " + layout.describe(number));
    } else if (other.level == level && has_priority(layout, {number, shift}, {block, {}})) {
      holes.push_back(other.box.shifted(shift).grown({}, staggered));
    }
  }
  std::vector<Region> regions = subtract(box.grown({}, staggered), holes);

  // Finer blocks may meet in the middle of a coarse cell, as long as they cover it between them.
  const std::size_t aligned = holes.size();
  for (const auto& [number, shift] : neighbours) {
    if (layout.blocks()[number].level <= level) continue;
    const Region touched = coarsened(layout, layout.blocks()[number], level, staggered, true).shifted(shift);
    for (const Region& region : regions) {
      const Region part = region.clipped(touched);
      if (part.empty()) continue;
      if (!are_covered(layout, part, level, staggered, finer)) {
        fail("Mesh", layout.describe(number) + ", covers only part of " +
                         (centred ? "a cell" : "a face or an edge") + " of " + layout.describe(block));
      }
      holes.push_back(part);
    }
  }
  if (holes.size() > aligned) regions = subtract(box.grown({}, staggered), holes);
  for (Region& region : regions) region = region.shifted(box.begin, -1);
  return regions;
}

}  // namespace blockfold::detail::layout
