#include <blockfold/detail/mesh/layout/tree.hpp>

#include <cstddef>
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

void check_leaves_fill_grid(const Layout& layout, int root_level) {
  std::vector<std::int64_t> cells(1);
  for (const auto& [box, level] : layout.blocks()) {
    if (level >= std::ssize(cells)) cells.resize(static_cast<std::size_t>(level) + 1);
    cells[level] += box.extent(0) * box.extent(1) * box.extent(2);
  }
  // Counted in cells of each coarser level in turn. If the leaves fill the grid, no quotient rounds.
  double covered = 0;
  for (auto level = static_cast<int>(cells.size()) - 1; level >= 0; --level) {
    covered += static_cast<double>(cells[level]);
    for (int axis = 0; axis < axes && level > 0; ++axis) {
      const std::int64_t factor = layout.cells(level)[axis] / layout.cells(level - 1)[axis];
      covered /= static_cast<double>(factor);
    }
  }
  double root_cells = 1;
  for (const std::int64_t along : layout.cells(0)) root_cells *= static_cast<double>(along);
  if (covered == root_cells) return;
  fail(
      tree_call,
      "the leaves of a tree fill its grid, but these blocks add up to " +
          describe_number(covered / root_cells) + " times the grid; " +
          (covered > root_cells
               ? std::string("leave out the blocks that have been refined, and any that other processes hold")
               : std::string("check that the root level is ") + std::to_string(root_level) +
                     ", and pass the ranks if other processes hold the rest"));
}

}  // namespace blockfold::detail::layout
