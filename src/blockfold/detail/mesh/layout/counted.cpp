#include <blockfold/detail/mesh/layout/counted.hpp>

#include <algorithm>
#include <utility>

#include <blockfold/core/error.hpp>

namespace blockfold::detail::layout {
namespace {

/// A finer block, as a coarser one sees it.
struct Cover {
  int block;
  /// The coarse values that it meets.
  Region values;
  /// What it has of them, in the units of `finest_units`.
  Region held;
};

/// How many units make one of a level's values. Along a staggered axis only the level's own faces matter, and
/// along the others the unit is a cell of the finest level.
Point finest_units(const Layout& layout, int level, const Point& staggered) {
  Point units = layout.scale(level);
  for (int axis = 0; axis < axes; ++axis) units[axis] = staggered[axis] != 0 ? 1 : units[axis];
  return units;
}

Cover cover_of(const Layout& layout, const Layout::Neighbour& finer, int level, const Point& staggered) {
  const Block& fine = layout.blocks()[finer.block];
  const Point& scale = layout.scale(level);
  const Region finest =
      fine.box.scaled(layout.scale(fine.level)).shifted(Region{finer.shift, finer.shift}.scaled(scale).begin);
  Cover cover{finer.block, {}, finest};
  for (int axis = 0; axis < axes; ++axis) {
    const auto down = [&](std::int64_t place) { return divide_down(place, scale[axis]); };
    const auto up = [&](std::int64_t place) { return -down(-place); };
    if (staggered[axis] != 0) {
      cover.held.begin[axis] = cover.values.begin[axis] = up(finest.begin[axis]);
      cover.held.end[axis] = cover.values.end[axis] = down(finest.end[axis]) + 1;
    } else {
      cover.values.begin[axis] = down(finest.begin[axis]);
      cover.values.end[axis] = up(finest.end[axis]);
    }
  }
  return cover;
}

/// Finer blocks may meet in the middle of a coarse value, as long as they cover it between them. So they, and
/// the values that are `counted` on the block's level by it or by another, must leave no gap in the block.
void check_covers(const Layout& layout, int block, const Point& staggered, const std::vector<Cover>& covers,
                  std::vector<Region> counted) {
  const auto& [box, level] = layout.blocks()[block];
  const Point units = finest_units(layout, level, staggered);
  for (Region& region : counted) region = region.scaled(units);
  for (const Cover& cover : covers) counted.push_back(cover.held);
  const std::vector<Region> gaps = subtract(box.grown({}, staggered).scaled(units), counted, Order::any);
  if (gaps.empty()) return;
  const auto culprit = std::ranges::find_if(
      covers, [&](const Cover& cover) { return !cover.values.scaled(units).clipped(gaps[0]).empty(); });
  fail("Mesh", layout.describe(culprit->block) + ", covers only part of " +
                   (staggered == Point{} ? "a cell" : "a face or an edge") + " of " + layout.describe(block));
}

}  // namespace

bool has_priority(const Layout& layout, const Layout::Neighbour& a, const Layout::Neighbour& b) {
  return std::pair(a.shift, layout.blocks()[a.block].box.begin) >
         std::pair(b.shift, layout.blocks()[b.block].box.begin);
}

std::vector<Region> counted_regions(const Layout& layout, int block, const Point& staggered, Order order) {
  const Region& box = layout.blocks()[block].box;
  const int level = layout.blocks()[block].level;
  const bool centred = staggered == Point{};
  std::vector<Layout::Neighbour> neighbours;
  if (!centred || !layout.is_tiling()) layout.neighbours(block, staggered, neighbours);

  std::vector<Cover> covers;
  std::vector<Region> ceded;
  for (const auto& [number, shift] : neighbours) {
    const Block& other = layout.blocks()[number];
    if (other.level > level) {
      covers.push_back(cover_of(layout, {number, shift}, level, staggered));
    } else if (other.level == level && centred) {
      if (number != block) fail("Mesh", layout.describe(block) + ", overlaps " + layout.describe(number));
    } else if (other.level == level && has_priority(layout, {number, shift}, {block, {}})) {
      ceded.push_back(other.box.shifted(shift).grown({}, staggered));
    }
  }
  std::vector<Region> holes = ceded;
  for (const Cover& cover : covers) holes.push_back(cover.values);
  std::vector<Region> regions = subtract(box.grown({}, staggered), holes, order);

  const Point units = finest_units(layout, level, staggered);
  if (std::ranges::any_of(covers,
                          [&](const Cover& cover) { return cover.values.scaled(units) != cover.held; })) {
    ceded.insert(ceded.end(), regions.begin(), regions.end());
    check_covers(layout, block, staggered, covers, std::move(ceded));
  }
  for (Region& region : regions) region = region.shifted(box.begin, -1);
  return regions;
}

}  // namespace blockfold::detail::layout
