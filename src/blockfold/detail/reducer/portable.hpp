#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/detail/domain/pieces.hpp>
#include <blockfold/detail/reducer/compound.hpp>
#include <blockfold/detail/reducer/kokkos_reducer.hpp>
#include <blockfold/detail/reducer/leaves.hpp>
#include <blockfold/detail/reducer/shortlist.hpp>
#include <blockfold/reducer/extrema.hpp>
#include <blockfold/reducer/predicate.hpp>

// A portable reducer merges and finishes states that came from different fields, so it cannot refer to a
// domain. Most bound reducers are portable as they are.

namespace blockfold::detail {

struct NoDomain {
  static constexpr int rank = 0;
};

template <class Reducer, class Domain>
using ResultOf = decltype(std::declval<const Reducer&>().finish(
    std::declval<const typename Reducer::state_type&>(), std::declval<const Domain&>()));

/// A located extremum whose cell has been looked up by the rank that holds it.
template <class Order, class Result, int Rank>
struct PlacedExtremum {
  struct state_type {
    Result result;
    Coordinates<Rank, std::int64_t> order;
  };
  static constexpr bool commutative = false;
  static constexpr bool rounds = false;

  KOKKOS_FUNCTION static state_type identity() { return {{.value = Order::value(Order::worst())}, {}}; }
  KOKKOS_FUNCTION static Result finish(const state_type& best, const NoDomain& /*domain*/) {
    return best.result;
  }

  KOKKOS_FUNCTION static void merge(state_type& best, const state_type& later) {
    if (displaces(later, best)) best = later;
  }

  KOKKOS_FUNCTION static bool displaces(const state_type& a, const state_type& b) {
    if (!a.result.found || !b.result.found) return a.result.found;
    if (Order::beats(Order::key(a.result.value), Order::key(b.result.value))) return true;
    if (Order::beats(Order::key(b.result.value), Order::key(a.result.value))) return false;
    for (int axis = 0; axis < Rank; ++axis) {
      if (a.order[axis] != b.order[axis]) return a.order[axis] < b.order[axis];
    }
    return false;
  }
};

template <class Domain, class Reducer>
auto portable([[maybe_unused]] const Reducer& reducer) {
  if constexpr (IsProjected<Reducer>) {
    return portable<Domain>(reducer.inner());
  } else if constexpr (IsReplicated<Reducer>) {
    using Element = decltype(portable<Domain>(reducer.element));
    return Replicated<Element, Reducer::count>{portable<Domain>(reducer.element)};
  } else if constexpr (IsFused<Reducer> && requires { reducer.formula; }) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return derive(reducer.formula, portable<Domain>(item<I>(reducer.parts))...);
    }(typename Reducer::places{});
  } else if constexpr (IsFused<Reducer>) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return fuse(portable<Domain>(item<I>(reducer.parts))...);
    }(typename Reducer::places{});
  } else if constexpr (IsShortlist<Reducer>) {
    return Shortlist<decltype(portable<Domain>(reducer.single)), Reducer::length>{};
  } else if constexpr (Locating<Reducer>) {
    return PlacedExtremum<typename Reducer::Order, ResultOf<Reducer, Domain>, Domain::rank>{};
  } else if constexpr (requires { typename Reducer::portable_type; }) {
    return typename Reducer::portable_type{};
  } else {
    static_assert(
        !UsesPositions<Reducer> || Piecewise<Domain>,
        "blockfold::reduce: a Kokkos reducer cannot locate a cell across ranks, so use ArgMin or ArgMax");
    return reducer;
  }
}

template <class Reducer, class Domain>
using Portable = decltype(portable<Domain>(std::declval<const Reducer&>()));

/// Sets `into` to a bound reducer's state, as its portable reducer's. `rank` is negative unless the call has
/// several.
template <class Reducer, class Domain, class PortableState>
void store_portable([[maybe_unused]] const Reducer& reducer, const typename Reducer::state_type& state,
                    [[maybe_unused]] const Domain& domain, [[maybe_unused]] int rank, PortableState& into) {
  if constexpr (std::is_same_v<typename Reducer::state_type, PortableState>) {
    into = state;
  } else if constexpr (IsProjected<Reducer>) {
    store_portable(reducer.inner(), state, domain, rank, into);
  } else if constexpr (IsReplicated<Reducer>) {
    for (std::size_t index = 0; index < Reducer::count; ++index)
      store_portable(reducer.element, state[index], domain, rank, into[index]);
  } else if constexpr (IsFused<Reducer>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (store_portable(item<I>(reducer.parts), item<I>(state), domain, rank, item<I>(into)), ...);
    }(typename Reducer::places{});
  } else if constexpr (IsShortlist<Reducer>) {
    for (int index = 0; index < Reducer::length; ++index)
      store_portable(reducer.single, state[index], domain, rank, into[index]);
  } else {
    auto result = reducer.finish(state, domain);
    if (result.found && rank >= 0) result.owner = rank;
    into = {result, reducer.sites.order(state.site, result)};
  }
}

/// Whether a reducer has no predicate with data of its own, which might differ between ranks. A `Strict` one
/// can also be copied to another process.
template <class Reducer, bool Strict = false>
constexpr bool is_stateless() {
  if constexpr (requires(const Reducer& reducer) { reducer.runs.operation; }) {
    using Operation = decltype(std::declval<Reducer>().runs.operation);
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    // nvcc wraps a KOKKOS_LAMBDA in an object that is never empty.
    if (!Strict && __nv_is_extended_host_device_lambda_closure_type(Operation)) return true;
#endif
    return std::is_empty_v<Operation> || (!Strict && std::is_function_v<std::remove_pointer_t<Operation>>);
  } else {
    return true;
  }
}

template <class Leaf>
using HasState = std::bool_constant<!is_stateless<Leaf, false>()>;

template <class Leaf>
using HasStateOrAddress = std::bool_constant<!is_stateless<Leaf, true>()>;

}  // namespace blockfold::detail
