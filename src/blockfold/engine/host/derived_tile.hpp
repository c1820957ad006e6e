#pragma once

#include <cstddef>
#include <type_traits>

#include <blockfold/engine/host/compiler_hints.hpp>
#include <blockfold/engine/host/tile.hpp>
#include <blockfold/reducer/projections.hpp>

namespace blockfold::detail::host {

/// Room for a tile of `U` that is computed from a tile of `T`, value by value.
template <class U, class T>
class DerivedTile {
 public:
  template <class Function>
  Tile<U> of(const Tile<T>& source, const Function& function) {
    U* const values = reinterpret_cast<U*>(buffer_);
    int group = 0;
    for (; group < source.size / group_cells; ++group) {
      source.prefetch(group);
      groups_[group] = values + group * group_cells;
      fill_group(source.group(group), values + group * group_cells, function);
    }
    groups_[group] = values + group * group_cells;
    for (int index = group * group_cells; index < source.size; ++index)
      values[index] = function(source[index]);
    return {{groups_, source.size}, source.first, source.offsets};
  }

  /// The same for a projection. A weighted tile's values and weights are there already.
  template <class Projection>
  Tile<U> project(const Tile<T>& source) {
    if constexpr (std::is_same_v<Projection, ValueOf>) {
      return {source, source.first, source.offsets};
    } else if constexpr (std::is_same_v<Projection, WeightOf>) {
      for (int group = 0; group * group_cells < source.size; ++group)
        groups_[group] = source.group(group).weights;
      return {{groups_, source.size}, source.first, source.offsets};
    } else {
      return of(source, [](const T& cell) { return Projection::of(cell); });
    }
  }

 private:
  template <class Pointer, class Function>
  static void fill_group(Pointer cells, U* __restrict values, const Function& function) {
    BLOCKFOLD_UNROLL(4)
    for (int lane = 0; lane < group_cells; ++lane) values[lane] = function(cells[lane]);
  }

  const void* groups_[max_groups + 1];
  alignas(64) std::byte buffer_[tile_cells<T> * sizeof(U)];
};

/// Whether `Terms::term` serves for every value of a tile.
template <class Terms, class T>
bool all_in_range(const Tile<T>& tile) {
  long outside = 0;
  const int groups = tile.size / group_cells;
  for (int group = 0; group < groups; ++group) {
    tile.prefetch(group);
    const auto cells = tile.group(group);
    BLOCKFOLD_UNROLL(4)
    for (int lane = 0; lane < group_cells; ++lane) outside |= Terms::in_range(cells[lane]) ? 0 : 1;
  }
  for (int index = groups * group_cells; index < tile.size; ++index)
    outside |= Terms::in_range(tile[index]) ? 0 : 1;
  return outside == 0;
}

/// The square of any float fits a double.
template <class Terms>
bool all_in_range(const Tile<float>& /*tile*/) {
  return true;
}

}  // namespace blockfold::detail::host
