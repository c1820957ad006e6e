#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <blockfold/detail/support/pack.hpp>

namespace blockfold::detail {

template <class Sequence, class... Reducers>
struct FusedReducers;

/// Several bound reducers that act as one, with their states side by side.
template <std::size_t... I, class... Reducers>
struct FusedReducers<std::index_sequence<I...>, Reducers...> {
  using places = std::index_sequence<I...>;
  using state_type = Pack<typename Reducers::state_type...>;
  static constexpr bool commutative = (Reducers::commutative && ...);
  static constexpr bool rounds = (Reducers::rounds || ...);

  Pack<Reducers...> parts;

  KOKKOS_FORCEINLINE_FUNCTION state_type identity() const { return {{item<I>(parts).identity()}...}; }

  template <class T, class Position>
  KOKKOS_FORCEINLINE_FUNCTION void add(state_type& state, const T& cell, const Position& position) const {
    (item<I>(parts).add(item<I>(state), cell, position), ...);
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge(state_type& state, const state_type& later) const {
    (item<I>(parts).merge(item<I>(state), item<I>(later)), ...);
  }
};

template <class... Reducers>
using Fused = FusedReducers<std::index_sequence_for<Reducers...>, Reducers...>;

template <class... Reducers>
Fused<Reducers...> fuse(const Reducers&... reducers) {
  return {{{reducers}...}};
}

}  // namespace blockfold::detail
