#pragma once

#include <string>
#include <type_traits>

#include <blockfold/block/fill_ghosts.hpp>
#include <blockfold/mesh/mesh_array.hpp>

namespace blockfold::detail {

template <bool OnHost, class Array, class Condition>
struct FillMeshGhost {
  Array array;
  int axis;
  std::decay_t<Condition> condition;

  template <class... Indices>
  KOKKOS_FUNCTION void operator()(int block, Indices... indices) const {
    const auto& tables = tables_of(array.mesh());
    const auto& entry = tables.blocks[block];
    const Walls walls{axis + 1, -entry.box.begin[axis], tables.levels[entry.level].cells[axis],
                      tables.staggered[axis]};
    fill_ghost<OnHost>(array, Coordinates<Array::rank>(block, indices...), walls, condition);
  }
};

template <int Rank, class Array>
layout::Point ghosts_of(const Array& array) {
  Coordinates<Rank> ghosts;
  for (int axis = 0; axis < Rank; ++axis) ghosts[axis] = array.ghosts(axis);
  return to_point(ghosts);
}

template <class T, int Rank, class MemorySpace, bool Strided>
  requires(!std::is_const_v<T>)
struct GhostFiller<MeshArray<T, Rank, MemorySpace, Strided>> {
  using Array = MeshArray<T, Rank, MemorySpace, Strided>;
  static constexpr int rank = Rank;

  static bool has_walls(const Array& array, int axis) {
    return !array.mesh().grid().axes[axis].is_periodic();
  }

  template <class Execution, class Condition>
  static void fill(const std::string& label, const Execution& execution, const Array& array, const Side& side,
                   const Condition& condition) {
    static_assert(!std::is_same_v<Condition, Periodic>,
                  "blockfold::fill_ghosts: on a mesh, make the Axis periodic and call exchange_ghosts");
    if (array.mesh().block_count() == 0) return;
    MeshData& data = *data_of(array.mesh());
    const layout::Point ghosts = ghosts_of<Rank>(array);
    const auto& pieces =
        data.cached(execution, ghosts, 2 * side.axis + (side.upper ? 1 : 0),
                    [&](Storage& storage) { return beyond_wall(data, ghosts, side).store(storage); });
    for_each_cell<Array::layout>(
        label, execution, pieces,
        FillMeshGhost<runs_on_host<Execution>, Array, Condition>{array, side.axis, condition},
        array.memory_order);
  }

 private:
  /// A block need not touch the wall for its ghosts to pass it.
  static PieceList<Rank + 1> beyond_wall(const MeshData& data, const layout::Point& ghosts,
                                         const Side& side) {
    const int axis = layout::axes - Rank + side.axis;
    PieceList<Rank + 1> pieces;
    for (int block = 0; block < data.layout->count(); ++block) {
      const auto& [box, level] = data.layout->blocks()[data.layout->first() + block];
      layout::Region region = data.interior(block).grown(ghosts, ghosts);
      if (side.upper) {
        region.begin[axis] = data.layout->cells(level)[axis] + data.staggered[axis] - box.begin[axis];
      } else {
        region.end[axis] = -box.begin[axis];
      }
      if (!region.empty()) pieces.add(numbered<Rank>(block, region));
    }
    return pieces;
  }
};

}  // namespace blockfold::detail
