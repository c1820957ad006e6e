#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <utility>

#include <blockfold/reducer/fused.hpp>

// The two ways to build a bound reducer from others. The engines look through both, so each part keeps its
// fast path.

namespace blockfold::detail {

/// A reducer of `Projection::of(cell)`.
template <class Projection, class Reducer>
struct Projected : Reducer {
  KOKKOS_FORCEINLINE_FUNCTION const Reducer& inner() const { return *this; }

  template <class T, class Position>
  KOKKOS_FORCEINLINE_FUNCTION void add(typename Reducer::state_type& state, const T& cell,
                                       const Position& position) const {
    inner().add(state, Projection::of(cell), position);
  }
};

/// A reducer whose result is `formula(states...)`, of the states of several others.
template <class Formula, class... Parts>
struct Derived : Fused<Parts...> {
  static constexpr bool rounds = (Parts::rounds || ...);

  Formula formula;

  template <class Domain>
  KOKKOS_FUNCTION auto finish(const typename Fused<Parts...>::state_type& state,
                              const Domain& /*domain*/) const {
    return apply(state, std::index_sequence_for<Parts...>{});
  }

 private:
  template <std::size_t... I>
  KOKKOS_FUNCTION auto apply(const typename Fused<Parts...>::state_type& state,
                             std::index_sequence<I...> /*parts*/) const {
    return formula(item<I>(state)...);
  }
};

}  // namespace blockfold::detail
