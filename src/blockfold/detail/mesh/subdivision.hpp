#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/core/weighted_value.hpp>
#include <blockfold/detail/field/field_base.hpp>
#include <blockfold/detail/mesh/grid_windows.hpp>
#include <blockfold/detail/mesh/layout/parts.hpp>
#include <blockfold/detail/support/floating.hpp>
#include <blockfold/mesh/mesh.hpp>

// A mesh as a projection sees it, with the parts of detail/mesh/layout/parts.hpp in place of its cells. No
// part reaches two outputs, so the engines take it as they do the axes of any mesh.

namespace blockfold::detail {

/// Leads from a part to its cell.
template <int Rank>
struct PartTable {
  /// A block's `offsets` are into `cells` and `shares`.
  Mirrored<BlockEntry<Rank>> blocks;
  Mirrored<int> sources;
  Mirrored<int> cells;
  Mirrored<double> shares;

  KOKKOS_FORCEINLINE_FUNCTION Coordinates<Rank + 1> cell_of(const Coordinates<Rank + 1>& part) const {
    const auto& offsets = blocks[part[0]].offsets;
    Coordinates<Rank + 1> cell;
    cell[0] = sources[part[0]];
    cell[1] = cells[offsets[0] + part[1]];
    if constexpr (Rank > 1) cell[2] = cells[offsets[1] + part[2]];
    if constexpr (Rank > 2) cell[3] = cells[offsets[2] + part[3]];
    return cell;
  }

  /// How much of the cell's volume it has.
  KOKKOS_FORCEINLINE_FUNCTION double share_of(const Coordinates<Rank + 1>& part) const {
    const auto& offsets = blocks[part[0]].offsets;
    double share = shares[offsets[0] + part[1]];
    if constexpr (Rank > 1) share = as_rounded(share * shares[offsets[1] + part[2]]);
    if constexpr (Rank > 2) share = as_rounded(share * shares[offsets[2] + part[3]]);
    return share;
  }
};

/// A part is located, and takes part in ties, as its cell.
template <int Rank>
struct PartSites : MeshSites<Rank> {
  using typename MeshSites<Rank>::site_type;

  PartTable<Rank> parts;

  KOKKOS_FUNCTION site_type site_of(const PieceCell<Rank + 1>& at) const {
    return MeshSites<Rank>::site_of({at.place, parts.cell_of(at.cell)});
  }

  template <class T, class Domain>
  KOKKOS_FUNCTION MeshLocated<T, Rank> locate(T value, const site_type& site, const Domain& domain) const {
    return MeshSites<Rank>::locate(value, site, domain.mesh);
  }
};

/// The domain of the parts. Like a mesh it is a shared handle that a kernel can capture.
template <int Rank>
struct Subdivision {
  static constexpr int rank = Rank;
  using index_type = int;

  Mesh<Rank> mesh;
  /// Those of a mesh whose levels are refined unequally along the axes. It has no positions or volumes.
  MeshTables<Rank> tables;
  PartTable<Rank> parts;
  /// As in `layout::Parts`.
  Coordinates<Rank, std::int64_t> extents;
  Coordinates<Rank, std::int64_t> scale;
  /// It owns the tables, and the plans that are made from them. It has no layout.
  HostHandle<MeshData> data;

  KOKKOS_FUNCTION std::int64_t size() const { return tables.counted.cells; }
  Ranks ranks() const { return mesh.ranks(); }

  friend bool operator==(const Subdivision& a, const Subdivision& b) {
    return a.mesh == b.mesh && a.tables.counted.list.host == b.tables.counted.list.host;
  }
  friend std::string to_string(const Subdivision& domain) { return to_string(domain.mesh); }

  KOKKOS_FUNCTION friend const MeshTables<Rank>& tables_of(const Subdivision& domain) {
    return domain.tables;
  }
  KOKKOS_FUNCTION friend const Pieces<Rank + 1>& pieces_of(const Subdivision& domain) {
    return domain.tables.counted;
  }
  friend const HostHandle<MeshData>& data_of(const Subdivision& domain) { return domain.data; }
  friend PartSites<Rank> sites_of(const Subdivision& domain) { return {sites_of(domain.mesh), domain.parts}; }
};

template <int Rank>
Subdivision<Rank> subdivide(const Mesh<Rank>& mesh, const layout::Projection& projection) {
  layout::Parts cut = cut_into_parts(*data_of(mesh)->layout, projection);
  const auto wide = from_point<Rank, std::int64_t>;
  PieceList<Rank + 1> counted;
  PieceList<Rank + 1> whole;
  std::vector<BlockEntry<Rank>> blocks;
  std::vector<int> sources;
  for (const layout::PartedBlock& block : cut.blocks) {
    const auto number = static_cast<int>(blocks.size());
    for (const layout::Region& region : block.counted) counted.add(numbered<Rank>(number, region));
    whole.add(numbered<Rank>(number, block.box.shifted(block.box.begin, -1)));
    blocks.push_back({{wide(block.box.begin), wide(block.box.end)}, wide(block.offsets), block.level});
    sources.push_back(block.source);
  }
  std::vector<LevelEntry<Rank>> levels;
  for (const layout::PartedLevel& level : cut.levels) {
    LevelEntry<Rank>& entry = levels.emplace_back();
    entry.scale = wide(level.scale);
    for (int axis = 0; axis < Rank; ++axis)
      entry.cells[axis] = wide(cut.extents)[axis] * wide(cut.scale)[axis] / entry.scale[axis];
  }

  Subdivision<Rank> result{mesh, {}, {}, wide(cut.extents), wide(cut.scale), HostHandle<MeshData>::make()};
  Storage& storage = result.data->storage;
  result.tables.count = static_cast<int>(blocks.size());
  result.tables.counted = std::move(counted).store(storage);
  result.tables.whole = std::move(whole).store(storage);
  result.tables.blocks = storage.mirror(std::move(blocks));
  result.tables.levels = storage.mirror(std::move(levels));
  result.parts = {result.tables.blocks, storage.mirror(std::move(sources)),
                  storage.mirror(std::move(cut.cells)), storage.mirror(std::move(cut.shares))};
  return result;
}

// To `sign_grid` and `plan_grid`, the projection's outputs are the cells of level 0. Its parts of level 0 are
// indeed those outputs, on every axis that it keeps.

template <int Rank>
Plan<Lattice<Rank>> coarse_lattice(const Subdivision<Rank>& domain, const Cuts<Rank>& cuts) {
  Agreement bounds;
  for (int axis = 0; axis < Rank; ++axis) bounds.end[axis] = domain.extents[axis];
  return plan_lattice(cuts, bounds);
}

template <int Rank>
double finest_cells_in_one(const Subdivision<Rank>& domain, int axis) {
  return static_cast<double>(domain.scale[axis]);
}

/// A field of a mesh on its parts. Each has the value of its cell, and its share of any weight.
template <class F>
struct SubdividedField : FieldOn<Subdivision<F::rank - 1>> {
  using value_type = typename F::value_type;
  using space = typename F::space;
  static constexpr Layout layout = F::layout;
  static constexpr bool masked = F::masked;
  template <class Execution>
  static constexpr bool readable_from = F::template readable_from<Execution>;

  F undivided;

  /// The domain takes the field's own mesh, whose ranks must hear of it if the two differ.
  SubdividedField(const F& field, Subdivision<F::rank - 1> domain) : undivided(field) {
    domain.mesh = field.mesh();
    set_domain(*this, domain);
    this->memory_order = field.memory_order;
    this->postponed = field.postponed;
  }

  std::string name() const { return undivided.name(); }

  template <bool OnHost>
  KOKKOS_FORCEINLINE_FUNCTION bool load(const Coordinates<F::rank>& part, value_type& value) const {
    const auto& parts = this->mesh().parts;
    const bool kept = undivided.template load<OnHost>(parts.cell_of(part), value);
    if constexpr (is_weighted<value_type>)
      value.weight = as_rounded(static_cast<decltype(value.weight)>(value.weight * parts.share_of(part)));
    return kept;
  }
};

}  // namespace blockfold::detail
