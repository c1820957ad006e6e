#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <blockfold/core/pieces.hpp>
#include <blockfold/reducer/builtin.hpp>
#include <blockfold/reducer/exact/exact.hpp>
#include <blockfold/reducer/extrema.hpp>
#include <blockfold/reducer/kokkos_reducer.hpp>
#include <blockfold/reducer/moments.hpp>
#include <blockfold/reducer/norms.hpp>
#include <blockfold/reducer/predicate.hpp>
#include <blockfold/reducer/sum.hpp>
#include <blockfold/reducer/user_reducer.hpp>
#include <blockfold/reducer/weighted.hpp>

// Turns whatever the caller passed as a reducer into a bound reducer. After reporting a misuse these return
// `Counting`, which suits any field, so that no second error follows the first.

namespace blockfold::detail {

template <class T, class Accumulator, class Tag>
auto bind_builtin([[maybe_unused]] const Tag& tag) {
  static_assert(Number<T>,
                "blockfold::reduce: a built-in reducer needs numbers, so map the field to numbers, pass a "
                "predicate, or specialise blockfold::NumericTraits");
  if constexpr (!Number<T>) {
    return Counting{};
  } else if constexpr (std::is_empty_v<Tag>) {
    return Builtin<Tag, Numbers<T, Accumulator>>{};
  } else {
    return Builtin<Tag, Numbers<T, Accumulator>>{{}, tag};
  }
}

template <class T, bool OnHost, class Accumulator, class Tag>
auto bind_reducer(const AccumulateIn<Accumulator, Tag>& named) {
  return bind_builtin<T, Accumulator>(named.reducer);
}

template <class T>
constexpr bool check_exact() {
  constexpr bool fits =
      Ieee<typename Numbers<T>::real> && sizeof(typename Numbers<T>::value) <= sizeof(double);
  static_assert(fits, "blockfold::exact: the field's values must be no wider than double");
  return fits;
}

template <class T, bool OnHost, class Tag>
auto bind_reducer([[maybe_unused]] const Exact<Tag>& exact) {
  if constexpr (!Number<T>) {
    return bind_builtin<T, void>(exact.reducer);
  } else if constexpr (check_exact<T>()) {
    return bind_exact<Numbers<T>>(exact.reducer);
  } else {
    return Counting{};
  }
}

template <class T, bool OnHost, class Operation, bool Commutative, class Begin>
auto bind_reducer(const Predicate<Operation, Commutative, Begin>& predicate) {
  using Running = RunningType<Operation, Begin, T>;
  if constexpr (std::is_same_v<Begin, NoStart> && requires { predicate.operation.identity(); }) {
    return bind_reducer<T, OnHost>(with_identity(predicate, predicate.operation.identity()));
  } else if constexpr (Combines<Operation, Running, T>) {
    using Runs = PredicateRuns<OnHost, Operation, Commutative, Running, T>;
    return PredicateReducer<Runs, Begin>{Runs{predicate.operation}, predicate.start};
  } else {
    constexpr bool reducer = std::is_same_v<Operation, Count> || BuiltinTag<Operation> ||
                             is_exact<Operation> || LooksLikeUserReducer<Operation>;
    static_assert(!reducer,
                  "blockfold::reduce: commutative, with_initial and with_identity apply only to a predicate");
    static_assert(
        reducer,
        "blockfold::reduce: a predicate must combine two of the field's values into a third, through a "
        "const operator()(a, b) or inplace(a, b)");
    return Counting{};
  }
}

template <class T, bool OnHost, class Reducer>
auto bind_reducer(const Reducer& reducer) {
  if constexpr (std::is_same_v<Reducer, Count>) {
    return Counting{};
  } else if constexpr (BuiltinTag<Reducer>) {
    return bind_builtin<T, void>(reducer);
  } else if constexpr (Kokkos::is_reducer<Reducer>::value) {
    static_assert(KokkosReducerTakes<Reducer, T>,
                  "blockfold::reduce: the field's values must convert to the Kokkos reducer's value_type");
    if constexpr (KokkosReducerTakes<Reducer, T>) {
      return KokkosReducer<Reducer, T>{reducer};
    } else {
      return Counting{};
    }
  } else if constexpr (CompleteUserReducer<Reducer, T>) {
    return UserReducer<Reducer>{reducer};
  } else if constexpr (LooksLikeUserReducer<Reducer> && std::is_void_v<RunningType<Reducer, NoStart, T>>) {
    static_assert(sizeof(T) == 0,
                  "blockfold::reduce: a reducer needs the const members identity(), void add(state&, value), "
                  "void merge(state&, state) and finish(state)");
    return Counting{};
  } else {
    return bind_reducer<T, OnHost>(as_predicate(reducer));
  }
}

/// `bind_reducer`, and then what depends on the field's domain.
template <class T, bool OnHost, class Reducer, class Domain>
auto bind_on(const Reducer& reducer, [[maybe_unused]] const Domain& domain) {
  using Bound = decltype(bind_reducer<T, OnHost>(reducer));
  if constexpr (Piecewise<Domain> && Locating<Bound>) {
    return LocatedExtremum<typename Bound::numbers, Bound::end, decltype(sites_of(domain))>{sites_of(domain)};
  } else {
    static_assert(
        !(Piecewise<Domain> && UsesPositions<Bound>),
        "blockfold::reduce: a Kokkos reducer cannot locate a cell of a mesh, so use ArgMin or ArgMax");
    return bind_reducer<T, OnHost>(reducer);
  }
}

template <class T, bool OnHost, class Reducer, class Domain>
auto bind_to_field(const Unweighted<Reducer>& plain, const Domain& domain) {
  if constexpr (is_weighted<T>) {
    using Bound = decltype(bind_on<decltype(T::value), OnHost>(plain.reducer, domain));
    return Projected<ValueOf, Bound>{bind_on<decltype(T::value), OnHost>(plain.reducer, domain)};
  } else {
    return bind_on<T, OnHost>(plain.reducer, domain);
  }
}

/// The bound reducer for cells of type `T`, which may have weights.
template <class T, bool OnHost, class Reducer, class Domain>
auto bind_to_field(const Reducer& reducer, [[maybe_unused]] const Domain& domain) {
  if constexpr (!is_weighted<T> || std::is_same_v<Reducer, Count> || CompleteUserReducer<Reducer, T>) {
    return bind_on<T, OnHost>(reducer, domain);
  } else if constexpr (Selecting<Reducer>) {
    return bind_to_field<T, OnHost>(unweighted(reducer), domain);
  } else if constexpr (Adding<Reducer>) {
    return bind_weighted<Numbers<decltype(T::value)>, decltype(T::weight)>(reducer);
  } else if constexpr (is_exact<Reducer>) {
    if constexpr (check_exact<decltype(T::value)>() && check_exact<decltype(T::weight)>()) {
      return bind_exact_weighted<Numbers<decltype(T::value)>, decltype(reducer.reducer)>();
    } else {
      return Counting{};
    }
  } else {
    static_assert(
        sizeof(T) == 0,
        "blockfold::reduce: this reducer would ignore the field's weights, so wrap it in unweighted or "
        "let its add take a Weighted cell");
    return Counting{};
  }
}

}  // namespace blockfold::detail
