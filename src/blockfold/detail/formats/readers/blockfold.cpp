#include <algorithm>
#include <map>
#include <utility>

#include <blockfold/detail/io/header.hpp>
#include <blockfold/detail/io/mesh_group.hpp>

#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/formats/readers/layout_grid.hpp>

// The library's own snapshots. Its own code says what counts and how large it is, so that the results have
// the bits that the writer's would.

namespace blockfold::formats::detail {
namespace {

namespace detail = blockfold::detail;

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
      if (!grid) grid = std::make_shared<Grid>(grid_of(*header.mesh, *blocks, stored.staggered));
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
