#include <blockfold/detail/formats/readers/leaves.hpp>

#include <algorithm>
#include <cstddef>

#include <blockfold/formats/shape.hpp>

namespace blockfold::formats::detail {

// From the finest level up, each family of blocks is replaced by its parent.
Leaves::Cover Leaves::cover() const {
  using Location = std::array<std::int64_t, 3>;
  std::array<std::vector<Location>, most_levels + 1> by_level;
  for (std::size_t block = 0; block < levels.size(); ++block)
    by_level[levels[block]].push_back(
        {locations[3 * block], locations[3 * block + 1], locations[3 * block + 2]});
  const std::size_t family = std::size_t{8} >> std::ranges::count(roots, 0);
  bool has_gaps = false;
  for (int level = most_levels; level >= 0; --level) {
    std::vector<Location>& blocks = by_level[level];
    std::ranges::sort(blocks);
    if (std::ranges::adjacent_find(blocks) != blocks.end()) return Cover::overlaps;
    if (level == 0) break;
    const std::size_t children = blocks.size();
    for (Location& location : blocks) location = {location[0] / 2, location[1] / 2, location[2] / 2};
    std::ranges::sort(blocks);
    blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
    has_gaps = has_gaps || children != family * blocks.size();
    by_level[level - 1].insert(by_level[level - 1].end(), blocks.begin(), blocks.end());
  }
  Shape counts;
  for (const std::int64_t count : roots) counts.push_back(std::max<std::int64_t>(count, 1));
  return has_gaps || std::ssize(by_level[0]) != cells_in(counts) ? Cover::gaps : Cover::whole;
}

}  // namespace blockfold::formats::detail
