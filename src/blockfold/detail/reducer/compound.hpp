#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <blockfold/detail/reducer/fused.hpp>
#include <blockfold/detail/support/invoke.hpp>
#include <blockfold/detail/support/parts.hpp>

// The three ways to build a bound reducer from others. The engines look through them all, so each part keeps
// its fast path.

namespace blockfold::detail {

/// A reducer of `Projection::of(cell)`.
template <class Projection, class Reducer>
struct Projected : Reducer {
  using projection = Projection;
  using inner_type = Reducer;

  KOKKOS_FORCEINLINE_FUNCTION const Reducer& inner() const { return *this; }

  template <class T, class Position>
  KOKKOS_FORCEINLINE_FUNCTION void add(typename Reducer::state_type& state, const T& cell,
                                       const Position& position) const {
    inner().add(state, Projection::of(cell), position);
  }
};

template <class Projection, class Reducer>
auto project(const Reducer& reducer) {
  return Projected<Projection, Reducer>{reducer};
}

/// A reducer whose result is `formula(results...)`, of the results of several others.
template <class Formula, class... Parts>
struct Derived : Fused<Parts...> {
  Formula formula;

  template <class Domain>
  KOKKOS_FUNCTION auto finish(const typename Fused<Parts...>::state_type& state, const Domain& domain) const {
    return apply(state, domain, std::index_sequence_for<Parts...>{});
  }

 private:
  template <class Domain, std::size_t... I>
  KOKKOS_FUNCTION auto apply(const typename Fused<Parts...>::state_type& state, const Domain& domain,
                             std::index_sequence<I...> /*parts*/) const {
    return formula(item<I>(this->parts).finish(item<I>(state), domain)...);
  }
};

template <class Formula, class... Parts>
auto derive(const Formula& formula, const Parts&... parts) {
  return Derived<Formula, Parts...>{fuse(parts...), formula};
}

/// One reducer for every element of an array.
template <class Reducer, std::size_t Count>
struct Replicated {
  using state_type = Kokkos::Array<typename Reducer::state_type, Count>;
  static constexpr std::size_t count = Count;
  static constexpr bool commutative = Reducer::commutative;
  static constexpr bool rounds = Reducer::rounds;

  Reducer element;

  KOKKOS_FUNCTION state_type identity() const {
    state_type states;
    for (std::size_t index = 0; index < Count; ++index) states[index] = element.identity();
    return states;
  }

  template <class T, class Position>
  KOKKOS_FORCEINLINE_FUNCTION void add(state_type& states, const T& cell, const Position& position) const {
    for (std::size_t index = 0; index < Count; ++index)
      element.add(states[index], element_of(cell, index), position);
  }

  KOKKOS_FUNCTION void merge(state_type& states, const state_type& later) const {
    for (std::size_t index = 0; index < Count; ++index) element.merge(states[index], later[index]);
  }

  template <class Domain>
  KOKKOS_FUNCTION auto finish(const state_type& states, const Domain& domain) const {
    Kokkos::Array<decltype(element.finish(states[0], domain)), Count> results;
    for (std::size_t index = 0; index < Count; ++index)
      results[index] = element.finish(states[index], domain);
    return results;
  }
};

template <class Reducer>
concept IsProjected = requires(const Reducer& reducer) { reducer.inner(); };

template <class Reducer>
concept IsFused = !IsProjected<Reducer> && requires(const Reducer& reducer) { reducer.parts; };

template <class Reducer>
concept IsReplicated = !IsProjected<Reducer> && requires(const Reducer& reducer) { reducer.element; };

template <class Fusion, std::size_t Part>
using PartOf = std::remove_cvref_t<decltype(item<Part>(std::declval<Fusion>().parts))>;

/// Whether `test(node, state)` holds for this reducer or any that it is built from, each with its own state.
template <bool OnHost, class Reducer, class Test>
KOKKOS_FUNCTION bool any_node(const Reducer& reducer, const typename Reducer::state_type& state,
                              const Test& test);

template <bool OnHost, std::size_t... I, class... Parts, class State, class Test>
KOKKOS_FUNCTION bool any_part(const FusedReducers<std::index_sequence<I...>, Parts...>& fused,
                              const State& state, const Test& test) {
  return (any_node<OnHost>(item<I>(fused.parts), item<I>(state), test) || ...);
}

template <bool OnHost, class Reducer, class Test>
KOKKOS_FUNCTION bool any_node(const Reducer& reducer, const typename Reducer::state_type& state,
                              const Test& test) {
  if constexpr (IsProjected<Reducer>) {
    return any_node<OnHost>(reducer.inner(), state, test);
  } else if constexpr (IsReplicated<Reducer>) {
    for (std::size_t index = 0; index < Reducer::count; ++index) {
      if (any_node<OnHost>(reducer.element, state[index], test)) return true;
    }
    return false;
  } else if constexpr (IsFused<Reducer>) {
    return Invoke<OnHost>::call(test, reducer, state) || any_part<OnHost>(reducer, state, test);
  } else {
    return Invoke<OnHost>::call(test, reducer, state);
  }
}

}  // namespace blockfold::detail
