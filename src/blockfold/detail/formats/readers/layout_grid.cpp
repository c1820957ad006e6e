#include <blockfold/detail/formats/readers/layout_grid.hpp>

#include <algorithm>
#include <map>

#include <blockfold/detail/io/mesh_group.hpp>
#include <blockfold/detail/mesh/layout/counted.hpp>
#include <blockfold/detail/mesh/layout/measures.hpp>

namespace blockfold::formats::detail {
namespace {

void add_parts(Grid& grid, const layout::Layout& blocks, int block, const layout::Point& staggered) {
  const layout::Region& box = blocks.blocks()[block].box;
  // Masks are made of the parts, so their order is free, and index order could take one for each row.
  const std::vector<layout::Region> regions =
      layout::counted_regions(blocks, block, staggered, layout::Order::any);
  if (regions.size() == 1 && regions[0] == box.shifted(box.begin, -1).grown({}, staggered)) return;
  std::vector<Slab>& parts = grid.parts[block];
  for (const layout::Region& region : regions) {
    Slab& part = parts.emplace_back();
    for (int axis = layout::axes - grid.rank(); axis < layout::axes; ++axis) {
      part.begin.push_back(region.begin[axis]);
      part.count.push_back(region.extent(axis));
    }
  }
}

void add_lines(Grid& grid, const StoredMesh& mesh, const layout::Layout& blocks,
               const layout::Point& staggered) {
  const layout::Measures measures = layout::measure(blocks, staggered);
  std::map<std::int64_t, int> known;
  for (int block = 0; block < grid.blocks(); ++block) {
    for (int axis = mesh.first_axis(); axis < layout::axes; ++axis) {
      const std::int64_t offset = measures.offsets[block][axis];
      const auto [entry, is_new] = known.try_emplace(offset, static_cast<int>(grid.lines.size()));
      grid.line_numbers.push_back(entry->second);
      if (!is_new) continue;
      const auto& [box, level] = mesh.blocks[block];
      const std::int64_t cells = box.extent(axis) + staggered[axis];
      const auto part = [&](const std::vector<double>& all) {
        return std::vector(all.begin() + offset, all.begin() + offset + cells);
      };
      const std::vector<double> faces = blockfold::detail::faces_of(mesh, block, axis);
      grid.lines.push_back({box.begin[axis], cells,
                            blocks.scale(std::min(grid.coarsest, level))[axis] / blocks.scale(level)[axis],
                            faces.front(), faces.back(), part(measures.positions), part(measures.factors)});
      if (!mesh.faces.empty()) grid.lines.back().own_faces = mesh.faces[block][axis];
    }
  }
}

}  // namespace

Grid grid_of(const StoredMesh& mesh, const layout::Layout& blocks, const std::vector<int>& marks) {
  layout::Point staggered{};
  std::ranges::copy(marks, staggered.begin() + mesh.first_axis());
  Grid grid;
  grid.axes = coordinates_of(mesh.domain.geometry, mesh.domain.rank);
  grid.geometry = blockfold::detail::name_of(mesh.domain.geometry);
  grid.metric = mesh.domain.geometry;
  grid.is_mesh = grid.has_positions = true;
  grid.has_factors = staggered == layout::Point{} || (!blocks.is_refined() && !blocks.has_own_faces());
  if (!grid.has_factors)
    grid.doubt =
        "values on faces have no volumes if there are several levels, or blocks with their own faces";
  for (int block = 0; block < blocks.count(); ++block) {
    grid.levels.push_back(mesh.blocks[block].level);
    add_parts(grid, blocks, block, staggered);
  }
  grid.find_coarsest();
  for (int axis = mesh.first_axis(); axis < layout::axes; ++axis) {
    const Axis& along = mesh.domain.along[axis];
    grid.extents.push_back({.cells = staggered == layout::Point{} ? std::optional(along) : std::nullopt,
                            .ratio = along.cells(grid.coarsest) / along.cells(),
                            .is_staggered = staggered[axis] != 0});
  }
  add_lines(grid, mesh, blocks, staggered);
  grid.check_range_of_volumes();
  return grid;
}

}  // namespace blockfold::formats::detail
