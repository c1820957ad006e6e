#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/core/pieces.hpp>
#include <blockfold/reducer/extrema.hpp>
#include <blockfold/reducer/kokkos_reducer.hpp>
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

  static state_type identity() { return {{.value = Order::value(Order::worst())}, {}}; }
  static Result finish(const state_type& best, const NoDomain& /*domain*/) { return best.result; }

  static void merge(state_type& best, const state_type& later) {
    if (later.result.found && (!best.result.found || displaces(later, best))) best = later;
  }

 private:
  static bool displaces(const state_type& a, const state_type& b) {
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
  static_assert(
      !UsesPositions<Reducer> || Piecewise<Domain>,
      "blockfold::reduce: a Kokkos reducer cannot locate a cell across ranks, so use ArgMin or ArgMax");
  if constexpr (Locating<Reducer>) {
    return PlacedExtremum<typename Reducer::Order, ResultOf<Reducer, Domain>, Domain::rank>{};
  } else {
    return reducer;
  }
}

/// A bound reducer's state as its portable reducer's. `rank` is negative unless the call has several.
template <class Reducer, class Domain>
auto portable_state([[maybe_unused]] const Reducer& reducer, const typename Reducer::state_type& state,
                    [[maybe_unused]] const Domain& domain, [[maybe_unused]] int rank) {
  if constexpr (Locating<Reducer>) {
    auto result = reducer.finish(state, domain);
    if (result.found && rank >= 0) result.owner = rank;
    return typename decltype(portable<Domain>(reducer))::state_type{result,
                                                                    reducer.sites.order(state.site, result)};
  } else {
    return state;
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

}  // namespace blockfold::detail
