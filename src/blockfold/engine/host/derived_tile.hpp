#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <blockfold/engine/compiler_hints.hpp>
#include <blockfold/engine/host/tile.hpp>
#include <blockfold/reducer/projections.hpp>

namespace blockfold::detail::host {

template <class Pointer, class U, class Function>
void transform_group(Pointer cells, U* __restrict values, const Function& function) {
  BLOCKFOLD_UNROLL(4)
  for (int lane = 0; lane < group_cells; ++lane) values[lane] = function(cells[lane]);
}

template <class Pointer, class U, class Function>
void transform_group(Pointer cells, const Columns<U, tile_pitch>& values, const Function& function) {
  for (int lane = 0; lane < group_cells; ++lane) put(values, lane, function(cells[lane]));
}

/// Writes `function(value)` for each value of a tile.
template <class T, class Out, class Function>
void transform(const Tile<T>& source, const Out& values, const Function& function) {
  int group = 0;
  for (; group < source.size / group_cells; ++group) {
    source.prefetch(group);
    transform_group(source.group(group), values + group * group_cells, function);
  }
  for (int index = group * group_cells; index < source.size; ++index)
    put(values, index, function(source[index]));
}

/// Calls `use` with a tile of the values at `cells`, which stand for those of `source`.
template <class U, class T, class Use>
void with_tile_at(const TileCursor<U>& cells, const Tile<T>& source, const Use& use) {
  const BufferedTile<U> values(cells, source.size);
  use(values.tile(source.size, source.first, source.offsets));
}

/// The same for a tile of `function(value)`.
template <class T, class Function, class Use>
void with_derived_tile(const Tile<T>& source, const Function& function, const Use& use) {
  using U = std::remove_cvref_t<decltype(function(source[0]))>;
  // A column has a full tile of values, however wide they are.
  TileBuffer<U, sizeof(UnweightedType<T>) <= most_columnar_bytes ? max_tile_cells : tile_cells<T>> room;
  transform(source, room.cursor(), function);
  with_tile_at<U>(room.cursor(), source, use);
}

template <class Projection, class T>
using ProjectionOf = decltype(Projection::of(std::declval<const T&>()));

// The projections that are in columns already.

template <class T, int Pitch>
[[gnu::always_inline]] inline auto column_of(ValueOf /*projection*/, const Columns<T, Pitch>& cells) {
  return cells.values;
}

template <class T, int Pitch>
[[gnu::always_inline]] inline auto column_of(WeightOf /*projection*/, const Columns<T, Pitch>& cells) {
  return cells.weights;
}

template <std::size_t I, class T, int Pitch>
[[gnu::always_inline]] inline auto column_of(PartAt<I> /*projection*/, const Columns<T, Pitch>& cells) {
  return cells.template part<I>();
}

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
