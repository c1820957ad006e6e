#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <blockfold/detail/host/load/tile.hpp>
#include <blockfold/detail/host/load/walk.hpp>
#include <blockfold/detail/reducer/kokkos_reducer.hpp>

// Folds a tile by a reducer's own `add` and `merge`, arranged so that many of them are independent.

namespace blockfold::detail::host {

/// A wide state is not worth keeping in several copies.
template <class Reducer>
concept FoldsByPackets = sizeof(typename Reducer::state_type) <= 40 && !UsesPositions<Reducer>;

template <class Reducer, class T, class Position>
auto seed(const Reducer& reducer, const T& cell, const Position& position) {
  if constexpr (requires { reducer.seed(cell); }) {
    return reducer.seed(cell);
  } else {
    auto state = reducer.identity();
    reducer.add(state, cell, position);
    return state;
  }
}

/// The values from `begin` on, one after another.
template <class Reducer, class T, class Walk>
auto fold_in_turn(const Reducer& reducer, const Tile<T>& tile, const Walk& walk, int begin) {
  auto state = seed(reducer, tile[begin], LazyPosition<Walk>{walk, tile.place(begin)});
  for (int index = begin + 1; index < tile.size; ++index)
    reducer.add(state, tile[index], LazyPosition<Walk>{walk, tile.place(index)});
  return state;
}

/// Whole packets in any order: each of 16 lanes takes one value of every packet.
template <class Reducer, class T>
auto fold_in_lanes(const Reducer& reducer, const Tile<T>& tile, int begin, int end) {
  typename Reducer::state_type lanes[packet_cells];
  tile.prefetch(begin);
  for (int lane = 0; lane < packet_cells; ++lane) lanes[lane] = seed(reducer, tile.packet(begin)[lane], 0);
  for (int packet = begin + 1; packet < end; ++packet) {
    tile.prefetch(packet);
    const auto cells = tile.packet(packet);
    for (int lane = 0; lane < packet_cells; ++lane) reducer.add(lanes[lane], cells[lane], 0);
  }
  for (int width = packet_cells / 2; width > 0; width /= 2) {
    for (int lane = 0; lane < width; ++lane) reducer.merge(lanes[lane], lanes[lane + width]);
  }
  return lanes[0];
}

/// One packet in order, as a few short chains that the processor overlaps.
template <class Reducer, class Pointer>
[[gnu::always_inline]] inline auto fold_in_chains(const Reducer& reducer, Pointer cells) {
  const auto chain = [&](int first) {
    auto state = seed(reducer, cells[first], 0);
    for (int cell = 1; cell < packet_cells / 4; ++cell) reducer.add(state, cells[first + cell], 0);
    return state;
  };
  auto front = chain(0);
  reducer.merge(front, chain(4));
  auto back = chain(8);
  reducer.merge(back, chain(12));
  reducer.merge(front, back);
  return front;
}

template <class Reducer, class T>
auto fold_packets(const Reducer& reducer, const Tile<T>& tile, int packets) {
  typename Reducer::state_type state{};
  if constexpr (Reducer::commutative) {
    // Spans of 16 packets keep each chain of roundings short.
    constexpr int span = 16;
    state = fold_in_lanes(reducer, tile, 0, std::min(span, packets));
    for (int begin = span; begin < packets; begin += span) {
      reducer.merge(state, fold_in_lanes(reducer, tile, begin, std::min(begin + span, packets)));
    }
  } else {
    for (int packet = 0; packet < packets; ++packet) {
      tile.prefetch(packet);
      const auto next = fold_in_chains(reducer, tile.packet(packet));
      if (packet == 0) {
        state = next;
      } else {
        reducer.merge(state, next);
      }
    }
  }
  return state;
}

/// The state of a tile that is not empty.
template <class Reducer, class T, class Walk>
typename Reducer::state_type fold_scalar(const Reducer& reducer, const Tile<T>& tile, const Walk& walk) {
  if constexpr (FoldsByPackets<Reducer>) {
    if (const int packets = tile.size / packet_cells; packets > 0) {
      auto state = fold_packets(reducer, tile, packets);
      if (packets * packet_cells < tile.size)
        reducer.merge(state, fold_in_turn(reducer, tile, walk, packets * packet_cells));
      return state;
    }
  }
  return fold_in_turn(reducer, tile, walk, 0);
}

}  // namespace blockfold::detail::host
