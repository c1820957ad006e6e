#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

#include <blockfold/detail/mesh/list_boxes.hpp>
#include <blockfold/detail/partition/keyed.hpp>
#include <blockfold/field/field.hpp>
#include <blockfold/grouping/windows.hpp>
#include <blockfold/mesh/mesh.hpp>

// Axes and windows of a mesh's whole grid. They count the cells of level 0, and a finer cell goes with the
// one that holds it. The `Domain` is a `Mesh`, or a `Subdivision` of one.

namespace blockfold::detail {

/// The number of the window that a cell is in.
template <int Rank>
struct WindowNumber {
  Mirrored<BlockEntry<Rank>> blocks;
  Mirrored<LevelEntry<Rank>> levels;
  /// One over a window's width in cells of the finest level, or 0 for a reduced axis. It is measured from a
  /// cell's middle, so the rounding cannot matter, and unlike a division of integers it vectorises.
  Kokkos::Array<double, Rank> inverses;
  Coordinates<Rank> counts;
  /// In windows, where each axis ends. A periodic one may have a face there, which is the first face again.
  Kokkos::Array<double, Rank> periods;

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION int operator()(int block, Indices... indices) const {
    const BlockEntry<Rank>& entry = blocks[block];
    int number = 0;
    int axis = 0;
    ((number = number * counts[axis] + along(entry, axis, indices), ++axis), ...);
    return number;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION int along(const BlockEntry<Rank>& entry, int axis, int index) const {
    const double middle = static_cast<double>(entry.box.begin[axis]) + 0.5 + index;
    const double window = middle * (static_cast<double>(levels[entry.level].scale[axis]) * inverses[axis]);
    return static_cast<int>(window < periods[axis] ? window : 0);
  }
};

/// The host engine takes a mesh's windows as keys, so that it reads each block from end to end. The team
/// engine gathers each window's cells.
template <class Keys, int Rank>
struct GridWindows : Keys {
  using keyed_type = Keys;

  /// In cells of level 0, or 0 on a reduced axis.
  Cuts<Rank> widths;
  Box<Rank, std::int64_t> windows;
  /// The cells, or faces, of level 0.
  Cuts<Rank> extents;

  /// They are made the first time, and the mesh keeps them.
  template <Traversal Order, class Execution, class Domain>
  BoxLists<Rank> box_lists(const Execution& execution, const Domain& mesh) const {
    BoxLists<Rank> lists;
    if (mesh.size() > 0) {
      constexpr int kind = -1;  // Apart from those of the plans for ghosts.
      lists = data_of(mesh)->cached(execution, to_point(widths), kind, [&](Storage& storage) {
        return list_boxes(windowed_boxes(tables_of(mesh), widths, extents), windows, storage);
      });
    }
    lists.windows = windows;
    const int fastest = Order == Traversal::last_fastest ? Rank - 1 : 0;
    lists.across = Order != Traversal::first_fastest && widths[fastest] < 8 && windows.end[fastest] > 1;
    return lists;
  }
};

/// The windows of level 0, as a lattice.
template <int Rank>
Plan<Lattice<Rank>> coarse_lattice(const Mesh<Rank>& mesh, const Cuts<Rank>& cuts) {
  Agreement bounds;
  for (int axis = 0; data_of(mesh) && axis < Rank; ++axis) {
    const Axis& along = data_of(mesh)->layout->domain().along[layout::axes - Rank + axis];
    bounds.end[axis] = along.cells() + (mesh.is_staggered(axis) && !along.is_periodic() ? 1 : 0);
  }
  return plan_lattice(cuts, bounds);
}

template <int Rank>
double finest_cells_in_one(const Mesh<Rank>& mesh, int axis) {
  return data_of(mesh) ? static_cast<double>(data_of(mesh)->layout->scale(0)[layout::axes - Rank + axis]) : 1;
}

template <class Domain, int Rank>
void sign_grid(const Domain& mesh, const Cuts<Rank>& cuts, Agreement& agreement) {
  const Lattice<Rank> lattice = coarse_lattice(mesh, cuts).partition;
  double outputs = 1;
  for (int axis = 0; axis < Rank; ++axis) {
    const auto count = static_cast<double>(lattice.windows.end[axis]);
    outputs *= count;
    agreement.signature.sign(lattice.windows.end[axis]);
    if (cuts[axis] != 0 &&
        count * static_cast<double>(lattice.window[axis]) * finest_cells_in_one(mesh, axis) > 0x1p50)
      fail("reduce", "axis " + std::to_string(axis) + " of " + to_string(mesh) +
                         " is too fine to group, at over 2^50 cells");
  }
  if (outputs >= std::numeric_limits<int>::max())
    fail("reduce", to_string(lattice.windows) + " results on " + to_string(mesh) +
                       " are more than 2^31; use per_block");
}

template <class Domain, int Rank>
auto plan_grid(const Domain& mesh, const Cuts<Rank>& cuts, const Agreement& /*agreed*/) {
  const auto [lattice, shape] = coarse_lattice(mesh, cuts);
  WindowNumber<Rank> number{tables_of(mesh).blocks, tables_of(mesh).levels, {}, lattice.windows.end, {}};
  // With every axis reduced, the one window is the whole grid.
  const Cuts<Rank> extents = coarse_lattice(mesh, Cuts<Rank>()).partition.window;
  Cuts<Rank> widths;
  for (int axis = 0; axis < Rank; ++axis) {
    widths[axis] = cuts[axis] == 0 ? 0 : lattice.window[axis];
    number.periods[axis] = static_cast<double>(extents[axis]) / static_cast<double>(lattice.window[axis]);
    number.inverses[axis] =
        cuts[axis] == 0 ? 0
                        : 1 / (static_cast<double>(lattice.window[axis]) * finest_cells_in_one(mesh, axis));
  }
  const auto keys = function_field<void, Layout::right>(mesh, number);
  const auto count = static_cast<int>(lattice.outputs());
  using Keys = Keyed<Key<std::remove_const_t<decltype(keys)>, Numbered>>;
  return Plan<GridWindows<Keys, Rank>>{{{{{{keys, {count}}}}, count}, widths, lattice.windows, extents},
                                       shape};
}

}  // namespace blockfold::detail
