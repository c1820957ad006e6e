#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <blockfold/detail/host/dispatch.hpp>
#include <blockfold/detail/host/load/tile.hpp>
#include <blockfold/detail/reducer/leaves.hpp>
#include <blockfold/detail/reducer/projections.hpp>
#include <blockfold/detail/support/compiler_hints.hpp>

namespace blockfold::detail::host {

template <class U>
struct TransformLoop {
  template <class T, class Buffer, class Function>
  [[gnu::always_inline]] static void run(int size, const Tile<T>& source, Buffer& buffer,
                                         const Function& function) {
    const auto values = buffer.cursor();
    int packet = 0;
    for (; packet < size / packet_cells; ++packet) {
      source.prefetch(packet);
      const auto cells = source.packet(packet);
      BLOCKFOLD_UNROLL(4)
      for (int lane = 0; lane < packet_cells; ++lane)
        put(values, packet * packet_cells + lane, U(function(cells[lane])));
    }
    for (int index = packet * packet_cells; index < size; ++index)
      put(values, index, U(function(source[index])));
  }
};

/// Writes `function(value)` for each value of a tile.
template <class T, class U, int Cells, class Function>
void transform(const Tile<T>& source, TileBuffer<U, Cells>& buffer, const Function& function) {
  dispatch<TransformLoop<U>>(source.size, source, buffer, function);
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
  transform(source, room, function);
  with_tile_at<U>(room.cursor(), source, use);
}

/// The same for the element `n` of each array.
template <class T, class Use>
void with_element_tile(const Tile<T>& source, std::size_t n, const Use& use) {
  if constexpr (is_columnar<T>) {
    with_tile_at<PartType<T, 0>>(source.columns.element(n), source, use);
  } else {
    with_derived_tile(source, [n](const T& cell) { return element_of(cell, n); }, use);
  }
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

/// Calls `use` with the tile that some projections make of this one.
template <class T, class Use>
void with_projected_tile(List<> /*none*/, const Tile<T>& tile, const Use& use) {
  use(tile);
}

template <class First, class... Rest, class T, class Use>
void with_projected_tile(List<First, Rest...> /*projections*/, const Tile<T>& tile, const Use& use) {
  const auto rest = [&](const auto& projected) { with_projected_tile(List<Rest...>{}, projected, use); };
  if constexpr (requires { column_of(First{}, tile.columns); }) {
    with_tile_at<ProjectionOf<First, T>>(column_of(First{}, tile.columns), tile, rest);
  } else {
    with_derived_tile(tile, [](const T& cell) { return First::of(cell); }, rest);
  }
}

template <class Range>
struct RangeLoop {
  template <class T>
  [[gnu::always_inline]] static bool run(int size, const Tile<T>& tile) {
    long outside[packet_cells] = {};
    const int packets = size / packet_cells;
    for (int packet = 0; packet < packets; ++packet) {
      tile.prefetch(packet);
      const auto cells = tile.packet(packet);
      BLOCKFOLD_UNROLL(4)
      for (int lane = 0; lane < packet_cells; ++lane) outside[lane] |= Range::in_range(cells[lane]) ? 0 : 1;
    }
    long any = 0;
    for (int index = packets * packet_cells; index < size; ++index)
      any |= Range::in_range(tile[index]) ? 0 : 1;
    for (const long lane : outside) any |= lane;
    return any == 0;
  }
};

/// Whether `Range::in_range` holds for every value of a tile.
template <class Range, class T>
bool all_in_range(const Tile<T>& tile) {
  return dispatch<RangeLoop<Range>>(tile.size, tile);
}

/// The square of any float fits a double.
template <class Terms>
  requires(Terms::degree > 0)
bool all_in_range(const Tile<float>& /*tile*/) {
  return true;
}

}  // namespace blockfold::detail::host
