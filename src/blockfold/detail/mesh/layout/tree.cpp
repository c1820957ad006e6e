#include <blockfold/detail/mesh/layout/tree.hpp>

#include <algorithm>
#include <cstdint>
#include <string>

#include <blockfold/core/error.hpp>

namespace blockfold::detail::layout {
namespace {

constexpr const char* tree_call = "Mesh::from_tree";

void check_whole_root_blocks(const Domain& domain, const Point& sizes) {
  Point cells{};
  bool whole = true;
  for (int axis = 0; axis < axes; ++axis) {
    cells[axis] = domain.along[axis].cells();
    whole = whole && sizes[axis] >= 1 && cells[axis] % sizes[axis] == 0;
  }
  if (whole) return;
  const int first = axes - domain.rank;
  fail(tree_call, "the grid has " + describe_point(cells.data() + first, domain.rank) +
                      " cells, which are not whole blocks of " +
                      describe_point(sizes.data() + first, domain.rank) +
                      "; give both in the order of the indices, with x last, and without ghosts");
}

/// A double cannot overflow, and is exact for as many blocks as fit in memory.
double blocks_in(const Point& counts) {
  return static_cast<double>(counts[0]) * static_cast<double>(counts[1]) * static_cast<double>(counts[2]);
}

}  // namespace

std::vector<Block> place_leaves(const Domain& domain, const Point& sizes, int root_level,
                                const std::vector<LogicalLocation>& leaves) {
  if (root_level < 0) fail(tree_call, "the root level must be 0 or more, not " + std::to_string(root_level));
  check_whole_root_blocks(domain, sizes);
  std::vector<Block> blocks;
  blocks.reserve(leaves.size());
  for (const LogicalLocation& leaf : leaves) {
    const auto name = [&] {
      return std::string("location ") + std::to_string(blocks.size()) + ", on level " +
             std::to_string(leaf.level);
    };
    if (leaf.level < root_level) {
      fail(tree_call, name() + ", is coarser than the root level, " + std::to_string(root_level) +
                          "; if your levels count from 0, pass 0 as the root level");
    }
    const int level = leaf.level - root_level;
    const Point place{leaf.lx3, leaf.lx2, leaf.lx1};
    Region box;
    for (int axis = 0; axis < axes; ++axis) {
      const std::int64_t count = domain.along[axis].cells(level) / sizes[axis];
      if (place[axis] < 0 || place[axis] >= count) {
        fail(tree_call, name() + ", has lx" + std::to_string(axes - axis) + " = " +
                            std::to_string(place[axis]) + ", but with the root level " +
                            std::to_string(root_level) + " that runs from 0 to " + std::to_string(count - 1) +
                            "; check the root level, and that the grid's last axis is that of lx1");
      }
      box.begin[axis] = place[axis] * sizes[axis];
      box.end[axis] = box.begin[axis] + sizes[axis];
    }
    blocks.push_back({box, level});
  }
  return blocks;
}

// From the finest level up, each family of blocks is replaced by its parent.
Cover cover_of(std::vector<TreeLevel> levels) {
  bool has_gaps = false;
  for (; !levels.empty(); levels.pop_back()) {
    std::vector<Point>& places = levels.back().leaves;
    std::ranges::sort(places);
    if (std::ranges::adjacent_find(places) != places.end()) return Cover::overlaps;
    // The blocks of the root level are one family, whose parent is the domain.
    TreeLevel domain{{1, 1, 1}};
    TreeLevel& parents = levels.size() > 1 ? levels[levels.size() - 2] : domain;
    Point family{};
    for (int axis = 0; axis < axes; ++axis) family[axis] = levels.back().blocks[axis] / parents.blocks[axis];
    const auto children = static_cast<double>(places.size());
    for (Point& place : places) {
      for (int axis = 0; axis < axes; ++axis) place[axis] /= family[axis];
    }
    std::ranges::sort(places);
    places.erase(std::unique(places.begin(), places.end()), places.end());
    parents.leaves.insert(parents.leaves.end(), places.begin(), places.end());
    has_gaps = has_gaps || children != blocks_in(family) * static_cast<double>(places.size()) ||
               (levels.size() == 1 && places.empty());
  }
  return has_gaps ? Cover::gaps : Cover::whole;
}

void check_leaves_fill_grid(const Layout& layout, int root_level) {
  Point sizes{1, 1, 1};
  for (int axis = 0; axis < axes && !layout.blocks().empty(); ++axis)
    sizes[axis] = layout.blocks()[0].box.extent(axis);
  const auto in_blocks = [&](const Point& cells) {
    return Point{cells[0] / sizes[0], cells[1] / sizes[1], cells[2] / sizes[2]};
  };
  std::vector<TreeLevel> levels;
  for (int level = 0; level <= layout.finest_level(); ++level)
    levels.push_back({in_blocks(layout.cells(level))});
  for (const auto& [box, level] : layout.blocks()) levels[level].leaves.push_back(in_blocks(box.begin));
  const Cover cover = cover_of(levels);
  if (cover == Cover::whole) return;
  if (cover == Cover::overlaps)
    fail(tree_call,
         "the leaves of a tree do not overlap, but these blocks do; leave out the blocks that have been "
         "refined, and any that other processes hold");
  double covered = 0;
  for (const auto& [blocks, leaves] : levels)
    covered += static_cast<double>(leaves.size()) / blocks_in(blocks);
  fail(tree_call,
       std::string("the leaves of a tree fill its grid, but these blocks leave gaps, and add up to ") +
           describe_number(covered) + " times the grid; check that the root level is " +
           std::to_string(root_level) + ", and pass the ranks if other processes hold the rest");
}

}  // namespace blockfold::detail::layout
