#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>

#include <blockfold/detail/mesh/mesh_data.hpp>

namespace blockfold {

/// A value and where on a mesh it is. If there was no cell, `found` is false and the rest is zero.
template <class T, int Rank>
struct MeshLocated {
  /// The cell's value.
  T value{};
  /// The cell's global index, on its level.
  Coordinates<Rank, std::int64_t> index{};
  /// Whether there was any cell to choose.
  bool found = false;
  /// The rank that holds the block.
  int owner = 0;
  /// The block's number among those of all ranks.
  int block = 0;
  /// The level of the cell's block.
  int level = 0;
  /// The block's number on its `owner`, and then the cell's indices in that block. On that rank,
  /// `array(local)` is the cell.
  Coordinates<Rank + 1> local{};
  /// The coordinates of the cell's middle, or of its face on a staggered axis.
  Kokkos::Array<double, Rank> position{};
};

namespace detail {

/// On a mesh, the cell whose middle comes first in the order of the axes wins a tie, whatever its block and
/// level.
template <int Rank>
struct MeshSites {
  struct site_type {
    /// In half-cells of the finest level.
    std::int64_t middle[Rank];
    int block;
  };

  Mirrored<BlockEntry<Rank>> blocks;
  Mirrored<LevelEntry<Rank>> levels;
  Coordinates<Rank> staggered;

  KOKKOS_FUNCTION static site_type nowhere() { return {{beyond}, 0}; }

  KOKKOS_FUNCTION static bool precedes(const site_type& a, const site_type& b) {
    for (int axis = 0; axis < Rank; ++axis) {
      if (a.middle[axis] != b.middle[axis]) return a.middle[axis] < b.middle[axis];
    }
    return false;
  }

  KOKKOS_FUNCTION site_type site_of(const PieceCell<Rank + 1>& at) const {
    const BlockEntry<Rank>& block = blocks[at.cell[0]];
    site_type site{{}, at.cell[0]};
    for (int axis = 0; axis < Rank; ++axis) {
      const std::int64_t index = block.box.begin[axis] + at.cell[axis + 1];
      site.middle[axis] = (2 * index + 1 - staggered[axis]) * levels[block.level].scale[axis];
    }
    return site;
  }

  template <class T, class Mesh>
  KOKKOS_FUNCTION MeshLocated<T, Rank> locate(T value, const site_type& site, const Mesh& mesh) const {
    MeshLocated<T, Rank> located{.value = value};
    if (site.middle[0] == beyond) return located;
    const BlockEntry<Rank>& block = blocks[site.block];
    located.found = true;
    located.owner = tables_of(mesh).rank;
    located.block = mesh.first_block() + site.block;
    located.level = block.level;
    located.local[0] = site.block;
    for (int axis = 0; axis < Rank; ++axis) {
      located.index[axis] = site.middle[axis] / levels[block.level].scale[axis] / 2;
      located.local[axis + 1] = static_cast<int>(located.index[axis] - block.box.begin[axis]);
      located.position[axis] = mesh.position(site.block, axis, located.local[axis + 1]);
    }
    return located;
  }

  template <class T>
  static Coordinates<Rank, std::int64_t> order(const site_type& site,
                                               const MeshLocated<T, Rank>& /*located*/) {
    Coordinates<Rank, std::int64_t> middle;
    for (int axis = 0; axis < Rank; ++axis) middle[axis] = site.middle[axis];
    return middle;
  }

 private:
  static constexpr std::int64_t beyond = std::numeric_limits<std::int64_t>::max();
};

}  // namespace detail
}  // namespace blockfold
