#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/detail/domain/pieces.hpp>
#include <blockfold/detail/mesh/layout/counted.hpp>
#include <blockfold/detail/mesh/layout/measures.hpp>
#include <blockfold/mesh/grid.hpp>

// Between the layout, which has three axes and lives on the host, and the tables of a mesh's own rank that
// kernels read.

namespace blockfold::detail {

inline void check_axis(const char* call, int rank, int axis) {
  if (axis < 0 || axis >= rank)
    fail(call,
         std::string("a mesh of rank ") + std::to_string(rank) + " has no axis " + std::to_string(axis));
}

template <int Rank, class Index>
layout::Point to_point(const Coordinates<Rank, Index>& point, std::int64_t leading = 0) {
  layout::Point padded{leading, leading, leading};
  for (int axis = 0; axis < Rank; ++axis) padded[layout::axes - Rank + axis] = point[axis];
  return padded;
}

template <int Rank, class Index = int>
Coordinates<Rank, Index> from_point(const layout::Point& padded) {
  Coordinates<Rank, Index> point;
  for (int axis = 0; axis < Rank; ++axis)
    point[axis] = static_cast<Index>(padded[layout::axes - Rank + axis]);
  return point;
}

/// A region with a block's number, or a copy's, as its first index.
template <int Rank>
Box<Rank + 1> numbered(int number, const layout::Region& region) {
  Box<Rank + 1> box;
  box.begin[0] = number;
  box.end[0] = number + 1;
  for (int axis = 0; axis < Rank; ++axis) {
    box.begin[axis + 1] = from_point<Rank>(region.begin)[axis];
    box.end[axis + 1] = from_point<Rank>(region.end)[axis];
  }
  return box;
}

template <int Rank>
layout::Domain to_domain(const Grid<Rank>& grid) {
  layout::Domain domain{Rank, {Axis(), Axis(), Axis()}, grid.geometry};
  for (int axis = 0; axis < Rank; ++axis) domain.along[layout::axes - Rank + axis] = grid.axes[axis];
  return domain;
}

template <int Rank>
std::vector<layout::Block> to_blocks(const std::vector<MeshBlock<Rank>>& given) {
  std::vector<layout::Block> blocks;
  blocks.reserve(given.size());
  for (const auto& block : given)
    blocks.push_back({{to_point(block.box.begin), to_point(block.box.end, 1)}, block.level});
  return blocks;
}

/// Empty if none of these blocks has faces of its own.
template <int Rank>
std::vector<layout::Faces> to_faces(const std::vector<MeshBlock<Rank>>& given, int first, int count) {
  std::vector<layout::Faces> faces;
  for (int block = 0; block < count; ++block) {
    for (int axis = 0; axis < Rank; ++axis) {
      if (given[first + block].faces[axis].empty()) continue;
      faces.resize(count);
      faces[block][layout::axes - Rank + axis] = given[first + block].faces[axis];
    }
  }
  return faces;
}

template <int Rank>
struct BlockEntry {
  Box<Rank, std::int64_t> box;
  /// Where its first interior cell is in the tables of positions, widths and factors of a volume.
  Coordinates<Rank, std::int64_t> offsets;
  int level;
};

template <int Rank>
struct LevelEntry {
  Coordinates<Rank, std::int64_t> cells;
  /// How many cells of the finest level make one of this.
  Coordinates<Rank, std::int64_t> scale;
};

/// All that a kernel can know of a mesh.
template <int Rank>
struct MeshTables {
  /// What a reduction takes.
  Pieces<Rank + 1> counted;
  Pieces<Rank + 1> whole;
  Mirrored<BlockEntry<Rank>> blocks;
  Mirrored<LevelEntry<Rank>> levels;
  Mirrored<double> positions;
  Mirrored<double> widths;
  Mirrored<double> factors;
  Coordinates<Rank> staggered;
  int first = 0;
  int count = 0;
  int rank = 0;
};

struct MeshData {
  std::shared_ptr<const layout::Layout> layout;
  layout::Point staggered{};
  /// This process's.
  int rank = 0;

  Storage storage;

  /// A block's interior in its own indices.
  layout::Region interior(int block) const {
    const layout::Region& box = layout->blocks()[layout->first() + block].box;
    return box.shifted(box.begin, -1).grown({}, staggered);
  }

  /// What `make(storage)` returned the first time for these ghosts and this `kind`, which decides its type.
  template <class Execution, class Make>
  const auto& cached(const Execution& execution, const layout::Point& ghosts, int kind, const Make& make) {
    const std::scoped_lock lock(mutex_);
    const void*& plan = plans_[{ghosts, kind}];
    if (plan == nullptr) plan = &storage.keep(storage.on(execution, make));
    return *static_cast<const decltype(make(storage))*>(plan);
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<layout::Point, int>, const void*> plans_;
};

template <int Rank>
MeshTables<Rank> make_tables(MeshData& data) {
  const layout::Layout& layout = *data.layout;
  layout::Measures measures = measure(layout, data.staggered);
  PieceList<Rank + 1> counted;
  PieceList<Rank + 1> whole;
  std::vector<BlockEntry<Rank>> blocks;
  std::vector<LevelEntry<Rank>> levels;
  blocks.reserve(layout.count());
  const auto wide = from_point<Rank, std::int64_t>;
  for (int block = 0; block < layout.count(); ++block) {
    for (const layout::Region& region : counted_regions(layout, layout.first() + block, data.staggered))
      counted.add(numbered<Rank>(block, region));
    whole.add(numbered<Rank>(block, data.interior(block)));
    const auto& [box, level] = layout.blocks()[layout.first() + block];
    blocks.push_back(
        {{wide(box.begin), wide(box.grown({}, data.staggered).end)}, wide(measures.offsets[block]), level});
    for (auto next = static_cast<int>(levels.size()); next <= level; ++next)
      levels.push_back({wide(layout.cells(next)), wide(layout.scale(next))});
  }

  Storage& storage = data.storage;
  return {std::move(counted).store(storage),
          std::move(whole).store(storage),
          storage.mirror(std::move(blocks)),
          storage.mirror(std::move(levels)),
          storage.mirror(std::move(measures.positions)),
          storage.mirror(std::move(measures.widths)),
          storage.mirror(std::move(measures.factors)),
          from_point<Rank>(data.staggered),
          layout.first(),
          layout.count(),
          data.rank};
}

}  // namespace blockfold::detail
