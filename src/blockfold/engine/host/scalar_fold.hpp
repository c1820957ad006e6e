#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <blockfold/engine/host/tile.hpp>

// Folds a tile by a reducer's own `add` and `merge`, arranged so that many of them are independent.

namespace blockfold::detail::host {

/// A state wider than this is not kept in several copies.
inline constexpr std::size_t narrow_state_bytes = 32;

template <class Reducer, class T>
auto seed(const Reducer& reducer, const T& cell, std::int64_t position) {
  if constexpr (requires { reducer.seed(cell); }) {
    return reducer.seed(cell);
  } else {
    auto state = reducer.identity();
    reducer.add(state, cell, position);
    return state;
  }
}

template <class Reducer, class T>
std::int64_t position(const Tile<T>& tile, int index) {
  // Such a reducer is not commutative, so the traversal is index order.
  if constexpr (requires { requires Reducer::uses_positions; }) {
    return tile.place(index);
  } else {
    return 0;
  }
}

/// The values from `begin` to `end`, one after another.
template <class Reducer, class T>
auto fold_in_turn(const Reducer& reducer, const Tile<T>& tile, int begin, int end) {
  auto state = seed(reducer, tile[begin], position<Reducer>(tile, begin));
  for (int index = begin + 1; index < end; ++index)
    reducer.add(state, tile[index], position<Reducer>(tile, index));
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
    const T* const cells = tile.group(group);
    for (int lane = 0; lane < group_cells; ++lane) reducer.add(lanes[lane], cells[lane], 0);
  }
  for (int width = group_cells / 2; width > 0; width /= 2) {
    for (int lane = 0; lane < width; ++lane) reducer.merge(lanes[lane], lanes[lane + width]);
  }
  return lanes[0];
}

/// Whole groups in order. Each is a short chain of its own, and the processor overlaps them.
template <class Reducer, class T>
auto fold_in_chains(const Reducer& reducer, const Tile<T>& tile, int begin, int end) {
  const auto chain = [&](int group, int first) {
    const T* const cells = tile.group(group) + first;
    const int index = group * group_cells + first;
    auto state = seed(reducer, cells[0], position<Reducer>(tile, index));
    for (int cell = 1; cell < group_cells / 4; ++cell)
      reducer.add(state, cells[cell], position<Reducer>(tile, index + cell));
    return state;
  };
  const auto fold_group = [&](int group) {
    tile.prefetch(group);
    auto front = chain(group, 0);
    reducer.merge(front, chain(group, 4));
    auto back = chain(group, 8);
    reducer.merge(back, chain(group, 12));
    reducer.merge(front, back);
    return front;
  };
  auto state = fold_group(begin);
  for (int group = begin + 1; group < end; ++group) reducer.merge(state, fold_group(group));
  return state;
}

/// The state of a tile that is not empty.
template <class Reducer, class T>
typename Reducer::state_type fold_scalar(const Reducer& reducer, const Tile<T>& tile) {
  const int groups = tile.size / group_cells;
  if constexpr (sizeof(typename Reducer::state_type) <= narrow_state_bytes) {
    if (groups > 0) {
      // Spans of 16 groups keep each chain of roundings short.
      constexpr int span = 16;
      typename Reducer::state_type state{};
      for (int begin = 0; begin < groups; begin += span) {
        const int end = std::min(begin + span, groups);
        typename Reducer::state_type part;
        if constexpr (Reducer::commutative) {
          part = fold_in_lanes(reducer, tile, begin, end);
        } else {
          part = fold_in_chains(reducer, tile, begin, end);
        }
        if (begin == 0) {
          state = part;
        } else {
          reducer.merge(state, part);
        }
      }
      if (groups * group_cells < tile.size)
        reducer.merge(state, fold_in_turn(reducer, tile, groups * group_cells, tile.size));
      return state;
    }
  }
  return fold_in_turn(reducer, tile, 0, tile.size);
}

}  // namespace blockfold::detail::host
