#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>

#include <blockfold/detail/io/header.hpp>
#include <blockfold/detail/io/mesh_group.hpp>
#include <blockfold/detail/mesh/layout/counted.hpp>
#include <blockfold/detail/mesh/layout/measures.hpp>

#include <blockfold/detail/formats/readers/format.hpp>

// The library's own snapshots. Its own code says what counts and how large it is, so that the results have
// the bits that the writer's would.

namespace blockfold::formats::detail {
namespace {

namespace detail = blockfold::detail;
namespace layout = blockfold::detail::layout;

/// One that `split` made is known to have no overlaps, which saves searching for them.
std::shared_ptr<const layout::Layout> layout_of(const detail::StoredMesh& mesh) {
  const auto count = static_cast<int>(mesh.blocks.size());
  const layout::Point sizes = detail::largest_block(mesh);
  Shape along(layout::axes);
  for (int axis = 0; axis < layout::axes; ++axis)
    along[axis] = (mesh.domain.along[axis].cells() - 1) / sizes[axis] + 1;
  if (mesh.faces.empty() && cells_in(along) == count) {
    auto split = layout::Layout::split(mesh.domain, sizes, {});
    const auto same = [](const layout::Block& a, const layout::Block& b) {
      return a.box == b.box && a.level == b.level;
    };
    if (std::ranges::equal(split->blocks(), mesh.blocks, same)) return split;
  }
  return std::make_shared<layout::Layout>(mesh.domain, mesh.blocks, std::vector{0, count}, 0, mesh.faces,
                                          blockfold::Ranks());
}

void add_parts(Grid& grid, const layout::Layout& blocks, int block, const layout::Point& staggered) {
  const layout::Region& box = blocks.blocks()[block].box;
  const std::vector<layout::Region> regions = layout::counted_regions(blocks, block, staggered);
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

void add_lines(Grid& grid, const detail::StoredMesh& mesh, const layout::Layout& blocks,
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
      const std::vector<double> faces = detail::faces_of(mesh, block, axis);
      grid.lines.push_back({box.begin[axis], cells,
                            blocks.scale(std::min(grid.coarsest, level))[axis] / blocks.scale(level)[axis],
                            faces.front(), faces.back(), part(measures.positions), part(measures.factors)});
      if (!mesh.faces.empty()) grid.lines.back().own_faces = mesh.faces[block][axis];
    }
  }
}

std::shared_ptr<const Grid> grid_of(const detail::StoredMesh& mesh, const layout::Layout& blocks,
                                    const std::vector<int>& marks) {
  layout::Point staggered{};
  std::ranges::copy(marks, staggered.begin() + mesh.first_axis());
  Grid grid;
  grid.axes = coordinates_of(mesh.domain.geometry, mesh.domain.rank);
  grid.geometry = detail::name_of(mesh.domain.geometry);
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
  return std::make_shared<Grid>(std::move(grid));
}

Catalogue read_blockfold(const File& file, const GivenGeometry& geometry) {
  detail::SnapshotHeader header = detail::read_header(file);
  if (header.mesh && geometry) header.mesh->domain.geometry = *geometry;
  Catalogue contents;
  contents.bookkeeping = {"mesh"};
  contents.time = header.time;
  contents.step = header.step;
  const auto blocks = header.mesh ? layout_of(*header.mesh) : nullptr;
  std::map<std::vector<int>, std::shared_ptr<const Grid>> grids;
  for (const blockfold::SnapshotField& stored : header.fields) {
    const std::string path = detail::dataset_of(stored);
    Field field = field_in(Stored::dataset(file, path), path, stored.name);
    field.sizes = stored.sizes;
    field.ghosts.assign(stored.ghosts.begin(), stored.ghosts.end());
    if (stored.on_mesh) {
      std::shared_ptr<const Grid>& grid = grids[stored.staggered];
      if (!grid) grid = grid_of(*header.mesh, *blocks, stored.staggered);
      field.grid = grid;
      field.place(Shape(field.sizes.size() + 1), 0, 1);
    } else {
      field.grid = std::make_shared<Grid>(Grid::of_array(field.sizes));
      field.place(field.ghosts, -1, 0);
    }
    contents.add(std::move(field));
  }
  if (!grids.empty()) contents.mesh = grids.begin()->second;
  return contents;
}

}  // namespace

const Format blockfold_format{"blockfold", detail::is_snapshot, read_blockfold};

}  // namespace blockfold::formats::detail
