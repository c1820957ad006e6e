#include <blockfold/detail/io/reader.hpp>

#include <algorithm>
#include <cstddef>
#include <map>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/io/hdf5/stored.hpp>
#include <blockfold/detail/io/header.hpp>

namespace blockfold::detail {
namespace {

using layout::Point;
using layout::Region;

template <class Number>
Point padded(const std::vector<Number>& numbers) {
  Point point{};
  std::ranges::copy(numbers, point.end() - std::ssize(numbers));
  return point;
}

/// The last `rank` axes of a region, counted from a corner.
hdf5::Slab slab_of(const Region& region, const Point& corner, int rank) {
  hdf5::Slab slab;
  for (int axis = layout::axes - rank; axis < layout::axes; ++axis) {
    slab.begin.push_back(region.begin[axis] - corner[axis]);
    slab.count.push_back(region.extent(axis));
  }
  return slab;
}

std::string describe(const layout::Domain& domain) {
  hdf5::Shape cells;
  for (int axis = layout::axes - domain.rank; axis < layout::axes; ++axis)
    cells.push_back(domain.along[axis].cells());
  return hdf5::describe(cells);
}

/// Finds the file's blocks that overlap another on its level.
class Overlaps {
 public:
  explicit Overlaps(const StoredMesh& mesh) {
    std::map<int, std::vector<Region>> boxes;
    for (int block = 0; block < std::ssize(mesh.blocks); ++block) {
      boxes[mesh.blocks[block].level].push_back(mesh.blocks[block].box);
      numbers_[mesh.blocks[block].level].push_back(block);
    }
    for (const auto& [level, regions] : boxes) trees_[level] = layout::RegionTree(regions);
  }

  /// In the file's order.
  std::vector<int> of(const layout::Block& block) const {
    std::vector<int> found;
    if (trees_.contains(block.level)) trees_.at(block.level).find(block.box, found);
    for (int& number : found) number = numbers_.at(block.level)[number];
    std::ranges::sort(found);
    return found;
  }

 private:
  std::map<int, layout::RegionTree> trees_;
  std::map<int, std::vector<int>> numbers_;
};

}  // namespace

Reader::Reader(const std::string& path) {
  const hdf5::Quiet quiet;
  file_ = std::make_shared<hdf5::File>(hdf5::File::open(path, "blockfold::Snapshot: " + path));
  header_ = read_header(*file_);
}

const StoredMesh& Reader::mesh(int rank) const {
  if (!header_.mesh) file_->refuse("has no mesh");
  if (header_.mesh->domain.rank != rank)
    file_->refuse("has a mesh of rank " + std::to_string(header_.mesh->domain.rank) + ", not " +
                  std::to_string(rank));
  return *header_.mesh;
}

const SnapshotField& Reader::field(const std::string& name) const {
  const auto found = std::ranges::find(header_.fields, name, &SnapshotField::name);
  if (found != header_.fields.end()) return *found;
  std::string known;
  for (const SnapshotField& other : header_.fields)
    known.append(known.empty() ? ", only " : ", ").append(quote(other.name, ""));
  file_->refuse("has no field \"" + name + "\"" + known);
}

const SnapshotField& Reader::field(const std::string& name, bool on_mesh, int rank,
                                   NumberType element) const {
  const SnapshotField& found = field(name);
  const auto refuse = [&](const std::string& problem) { file_->refuse(quote(name, "") + problem); };
  if (found.on_mesh != on_mesh)
    refuse(on_mesh ? " is a lone block; use read_block" : " is on the mesh; use read");
  if (std::ssize(found.sizes) != rank)
    refuse(" has rank " + std::to_string(found.sizes.size()) + ", not " + std::to_string(rank));
  NumberType narrower = element;
  while (narrower.bytes > 0 && narrower.name() != found.type) narrower.bytes /= 2;
  if (narrower.bytes == 0) refuse(" is " + found.type + ", so it cannot be read as " + element.name());
  return found;
}

int Reader::first_block(int rank, int ranks) const {
  if (!header_.mesh) return 0;
  const auto size = [](const layout::Block& block) {
    return static_cast<double>(hdf5::cells_in(slab_of(block.box, {}, layout::axes).count));
  };
  const std::vector<layout::Block>& blocks = header_.mesh->blocks;
  double rest = 0;
  for (const layout::Block& block : blocks) rest += size(block);
  rest *= static_cast<double>(rank) / ranks;
  int first = 0;
  while (first < std::ssize(blocks) && (rank == ranks || size(blocks[first]) / 2 < rest))
    rest -= size(blocks[first++]);
  return first;
}

void Reader::read_block(const SnapshotField& field, NumberType element, void* cells) const {
  const hdf5::Quiet quiet;
  const auto dataset = hdf5::Stored::dataset(*file_, dataset_of(field));
  const hdf5::Shape& shape = dataset.shape();
  if (hdf5::cells_in(shape) > 0)
    dataset.read({hdf5::Shape(shape.size()), shape}, hdf5::native_type(element), hdf5::make_space(shape),
                 cells);
}

void Reader::read_mesh_field(const SnapshotField& field, NumberType element, const layout::Layout& layout,
                             const Point& staggered, const std::vector<int>& ghosts,
                             const HostCells& cells) const {
  const hdf5::Quiet quiet;
  const int rank = layout.domain().rank;
  const StoredMesh& stored = mesh(rank);
  if (describe(stored.domain) != describe(layout.domain()))
    file_->refuse("has a grid of " + describe(stored.domain) + " cells, but the array's is " +
                  describe(layout.domain()));
  if (padded(field.staggered) != staggered) {
    file_->refuse(quote(field.name, "") + " is staggered " +
                  describe_point(padded(field.staggered).data() + stored.first_axis(), rank) +
                  ", but the array " + describe_point(staggered.data() + stored.first_axis(), rank));
  }
  const auto dataset = hdf5::Stored::dataset(*file_, dataset_of(field));
  const hdf5::Handle type = hdf5::native_type(element);
  const auto with_ghosts = [&](const Region& box, const Point& widths) {
    return box.grown({}, staggered).grown(widths, widths);
  };
  const Overlaps overlaps(stored);
  for (int own = 0; own < layout.count(); ++own) {
    const layout::Block& block = layout.blocks()[layout.first() + own];
    const Region room = with_ghosts(block.box, padded(ghosts));
    const std::vector<int> sources = overlaps.of(block);
    std::vector<Region> boxes;
    boxes.reserve(sources.size());
    for (const int source : sources) boxes.push_back(stored.blocks[source].box);
    bool same_level = true;
    for (int axis = 0; axis < layout::axes && block.level > 0; ++axis)
      same_level =
          same_level && stored.domain.along[axis].refinement() == layout.domain().along[axis].refinement();
    if (!same_level || !layout::subtract(block.box, boxes, layout::Order::any).empty())
      file_->refuse("does not cover the array's " + layout.describe(layout.first() + own));

    for (const int source : sources) {
      const Region& box = stored.blocks[source].box;
      const Region held = with_ghosts(box, padded(field.ghosts));
      const Region common =
          box == block.box ? held.clipped(room) : box.clipped(block.box).grown({}, staggered);
      hdf5::Slab from = slab_of(common, held.begin, rank);
      from.begin.insert(from.begin.begin(), source);
      from.count.insert(from.count.begin(), 1);
      dataset.read(from, type, hdf5::select(slab_of(room, {}, rank).count, slab_of(common, room.begin, rank)),
                   cells.blocks[own]);
    }
  }
}

}  // namespace blockfold::detail
