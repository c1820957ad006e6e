#include <blockfold/detail/diagnostics/domain.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <utility>

#include <blockfold/detail/mesh/layout/counted.hpp>

namespace blockfold::detail::diagnostics {
namespace {

void add_box(Domain& domain, const Extent& box, bool is_reversed) {
  const auto rank = static_cast<int>(box.begin.size());
  for (int axis = 0; axis < rank; ++axis) {
    if (box.end[axis] <= box.begin[axis]) return;
    domain.lines.push_back(
        {box.end[axis] - box.begin[axis], box.begin[axis], 1, nullptr, nullptr, nullptr, box.begin[axis]});
  }
  domain.patches.push_back({nullptr, rank, is_reversed, 0, 0});
}

void add_mesh(Domain& domain, const Extent& extent, bool is_reversed) {
  const layout::Layout& mesh = *extent.mesh;
  const int rank = mesh.domain().rank;
  domain.measures = measure(mesh, extent.staggered);
  std::vector<int> order(mesh.count());
  std::iota(order.begin(), order.end(), mesh.first());
  std::ranges::sort(order, {}, [&](int block) { return std::pair(mesh.blocks()[block].level, block); });
  for (const int block : order) {
    const auto& [box, level] = mesh.blocks()[block];
    for (const layout::Region& region : counted_regions(mesh, block, extent.staggered)) {
      if (region.empty()) continue;
      domain.patches.push_back({nullptr, rank, is_reversed, level, block, block - mesh.first()});
      for (int axis = layout::axes - rank; axis < layout::axes; ++axis) {
        const std::int64_t start = region.begin[axis];
        const std::int64_t offset = domain.measures.offsets[block - mesh.first()][axis] + start;
        const std::vector<double>& faces = mesh.faces(block, axis);
        domain.lines.push_back({region.extent(axis), box.begin[axis] + start,
                                mesh.cells(level)[axis] / mesh.cells(0)[axis],
                                &domain.measures.positions[offset], &domain.measures.factors[offset],
                                faces.empty() ? nullptr : &faces[start], start});
      }
    }
  }
}

/// In the order of the indices.
std::array<StreamLayout::Coordinate, 3> coordinates_of(Geometry geometry) {
  switch (geometry) {
    case Geometry::cylindrical:
      return {{{"z"}, {"phi", true}, {"r"}}};
    case Geometry::cylindrical_rz:
      return {{{"phi", true}, {"z"}, {"r"}}};
    case Geometry::spherical:
      return {{{"phi", true}, {"theta", true}, {"r"}}};
    default:
      return {{{"z"}, {"y"}, {"x"}}};
  }
}

Scope scope_of_box(const Extent& box, const Ranks& ranks) {
  Scope scope;
  scope.layout.no_volumes = "they are on no mesh, so wrap them, or bind or define a variable named volume";
  scope.no_cells = ranks.size() > 1 ? "across ranks that needs a mesh" : "there are none";
  const auto rank = static_cast<int>(box.begin.size());
  for (int axis = 0; axis < rank; ++axis) {
    auto& coordinate = scope.layout.coordinates.emplace_back();
    coordinate.name = rank - axis <= 3 ? coordinates_of(Geometry::cartesian)[3 - rank + axis].name
                                       : "axis" + std::to_string(axis);
    if (ranks.size() > 1 || box.end[axis] <= box.begin[axis]) continue;
    coordinate.first = box.begin[axis];
    coordinate.axis = Axis(box.end[axis] - box.begin[axis], static_cast<double>(box.begin[axis]),
                           static_cast<double>(box.end[axis]));
  }
  return scope;
}

}  // namespace

const std::string& label() {
  static const std::string text = "blockfold::Diagnostics";
  return text;
}

void lay_out(Patch& patch, Line* lines) {
  patch.lines = lines;
  patch.cells = 1;
  for (int turn = 0; turn < patch.rank; ++turn) {
    Line& line = lines[patch.axis_by_speed(turn)];
    line.stride = patch.cells;
    patch.cells *= line.cells;
  }
  patch.volume = 1;
  for (const Line& line : std::span(lines, patch.rank)) {
    const bool is_even =
        line.factors != nullptr && std::equal(line.factors + 1, line.factors + line.cells, line.factors);
    patch.volume *= is_even ? line.factors[0] : 0;
    if (!is_even) break;
  }
}

Domain::Domain(const Extent& extent, bool is_reversed) {
  (extent.mesh ? add_mesh : add_box)(*this, extent, is_reversed);
  Line* own = lines.data();
  for (Patch& patch : patches) {
    lay_out(patch, own);
    own += patch.rank;
    patch.place = cells;
    cells += patch.cells;
  }
}

const Patch& Domain::patch_at(std::int64_t place) const {
  return std::ranges::upper_bound(patches, place, {}, &Patch::place)[-1];
}

std::int64_t Domain::end_of_level(const Patch& patch) const {
  const auto finer = std::ranges::upper_bound(patches, patch.level, {}, &Patch::level);
  return finer != patches.end() ? finer->place : cells;
}

Scope scope_of(const Extent& extent, const Ranks& ranks) {
  if (!extent.mesh) return scope_of_box(extent, ranks);
  const layout::Domain& domain = extent.mesh->domain();
  const bool is_staggered = extent.staggered != layout::Point{};
  Scope scope;
  scope.layout.geometry = domain.geometry;
  scope.no_cells = "the mesh is staggered, so average the values to the cells' middles";
  if (is_staggered && (extent.mesh->is_refined() || extent.mesh->has_own_faces()))
    scope.layout.no_volumes = "the mesh is staggered, and has several levels or blocks with their own faces";
  for (int axis = layout::axes - domain.rank; axis < layout::axes; ++axis) {
    auto& coordinate = scope.layout.coordinates.emplace_back(coordinates_of(domain.geometry)[axis]);
    coordinate.is_staggered = extent.staggered[axis] != 0;
    if (!is_staggered) coordinate.axis = domain.along[axis];
  }
  return scope;
}

}  // namespace blockfold::detail::diagnostics
