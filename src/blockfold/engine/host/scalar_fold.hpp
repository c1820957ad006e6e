#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <blockfold/engine/host/tile.hpp>
#include <blockfold/engine/host/walk.hpp>
#include <blockfold/reducer/kokkos_reducer.hpp>

// Folds a tile by a reducer's own `add` and `merge`, arranged so that many of them are independent.

namespace blockfold::detail::host {

/// A wide state is not worth keeping in several copies.
template <class Reducer>
concept FoldsByGroups = sizeof(typename Reducer::state_type) <= 40 && !UsesPositions<Reducer>;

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

/// Whole groups in any order: each of 16 lanes takes one value of every group.
template <class Reducer, class T>
auto fold_in_lanes(const Reducer& reducer, const Tile<T>& tile, int begin, int end) {
  typename Reducer::state_type lanes[group_cells];
  tile.prefetch(begin);
  for (int lane = 0; lane < group_cells; ++lane) lanes[lane] = seed(reducer, tile.group(begin)[lane], 0);
  for (int group = begin + 1; group < end; ++group) {
    tile.prefetch(group);
    const auto cells = tile.group(group);
    for (int lane = 0; lane < group_cells; ++lane) reducer.add(lanes[lane], cells[lane], 0);
  }
  for (int width = group_cells / 2; width > 0; width /= 2) {
    for (int lane = 0; lane < width; ++lane) reducer.merge(lanes[lane], lanes[lane + width]);
  }
  return lanes[0];
}

/// One group in order, as a few short chains that the processor overlaps.
template <class Reducer, class Pointer>
[[gnu::always_inline]] inline auto fold_in_chains(const Reducer& reducer, Pointer cells) {
  const auto chain = [&](int first) {
    auto state = seed(reducer, cells[first], 0);
    for (int cell = 1; cell < group_cells / 4; ++cell) reducer.add(state, cells[first + cell], 0);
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
auto fold_groups(const Reducer& reducer, const Tile<T>& tile, int groups) {
  typename Reducer::state_type state{};
  if constexpr (Reducer::commutative) {
    // Spans of 16 groups keep each chain of roundings short.
    constexpr int span = 16;
    state = fold_in_lanes(reducer, tile, 0, std::min(span, groups));
    for (int begin = span; begin < groups; begin += span) {
      reducer.merge(state, fold_in_lanes(reducer, tile, begin, std::min(begin + span, groups)));
    }
  } else {
    for (int group = 0; group < groups; ++group) {
      tile.prefetch(group);
      const auto next = fold_in_chains(reducer, tile.group(group));
      if (group == 0) {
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
  if constexpr (FoldsByGroups<Reducer>) {
    if (const int groups = tile.size / group_cells; groups > 0) {
      auto state = fold_groups(reducer, tile, groups);
      if (groups * group_cells < tile.size)
        reducer.merge(state, fold_in_turn(reducer, tile, walk, groups * group_cells));
      return state;
    }
  }
  return fold_in_turn(reducer, tile, walk, 0);
}

}  // namespace blockfold::detail::host
