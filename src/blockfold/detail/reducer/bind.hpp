#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <blockfold/detail/domain/pieces.hpp>
#include <blockfold/detail/reducer/complex.hpp>
#include <blockfold/detail/reducer/kokkos_reducer.hpp>
#include <blockfold/detail/reducer/user_reducer.hpp>
#include <blockfold/reducer/builtin.hpp>
#include <blockfold/reducer/covariance.hpp>
#include <blockfold/reducer/difference.hpp>
#include <blockfold/reducer/each.hpp>
#include <blockfold/reducer/exact.hpp>
#include <blockfold/reducer/extrema.hpp>
#include <blockfold/reducer/fingerprint.hpp>
#include <blockfold/reducer/health.hpp>
#include <blockfold/reducer/largest.hpp>
#include <blockfold/reducer/logic.hpp>
#include <blockfold/reducer/matching.hpp>
#include <blockfold/reducer/min_max.hpp>
#include <blockfold/reducer/moments.hpp>
#include <blockfold/reducer/norm_lp.hpp>
#include <blockfold/reducer/norms.hpp>
#include <blockfold/reducer/predicate.hpp>
#include <blockfold/reducer/product.hpp>
#include <blockfold/reducer/quantile.hpp>
#include <blockfold/reducer/require_finite.hpp>
#include <blockfold/reducer/result_as.hpp>
#include <blockfold/reducer/sum.hpp>
#include <blockfold/reducer/weighted.hpp>

// Turns whatever the caller passed as a reducer into a bound reducer. After reporting a misuse these return
// `Counting`, which suits any field, so that no second error follows the first.

namespace blockfold::detail {

template <class T>
constexpr bool check_number() {
  static_assert(
      Number<T>,
      "blockfold::reduce: a built-in reducer needs numbers; for several sums return a Kokkos::Array "
      "in place of a struct, or else map the field to numbers, pass a "
      "predicate, or specialise blockfold::NumericTraits");
  return Number<T>;
}

template <class T, class Accumulator, class Tag>
auto bind_builtin([[maybe_unused]] const Tag& tag) {
  if constexpr (!check_number<T>()) {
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
  if constexpr (NotAssociative<Operation>) {
    constexpr bool inverse = OneOf<Operation, op::Minus, op::Divide>;
    static_assert(!inverse,
                  "blockfold::reduce: minus and divide are not associative, so use Difference or Quotient");
    static_assert(inverse,
                  "blockfold::reduce: a predicate must be associative, and this one says that it is not");
    return Counting{};
  } else if constexpr (std::is_same_v<Begin, NoStart> && requires { predicate.operation.identity(); }) {
    return bind_reducer<T, OnHost>(with_identity(predicate, predicate.operation.identity()));
  } else if constexpr (Combines<Operation, Running, T>) {
    constexpr bool commutes =
        Commutative || (is_commutative<Operation> && Number<typename RealPart<Running>::type>);
    using Runs = PredicateRuns<OnHost, Operation, commutes, Running, T>;
    return PredicateReducer<Runs, Begin>{Runs{predicate.operation}, predicate.start};
  } else {
    constexpr bool reducer = std::is_same_v<Operation, Count> || BuiltinTag<Operation> ||
                             HasRecipe<Operation> || is_exact<Operation> || LooksLikeUserReducer<Operation>;
    static_assert(!reducer,
                  "blockfold::reduce: commutative, with_initial and with_identity apply only to a predicate");
    static_assert(
        reducer,
        "blockfold::reduce: a predicate must combine two of the field's values into a third, through a "
        "const operator()(a, b) or inplace(a, b). If this is where the result should go, take it from the "
        "return value or use reduce_into");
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

/// The reducers of single numbers.
template <class Reducer>
concept OfNumbers = BuiltinTag<Reducer> || is_exact<Reducer> || names_accumulator<Reducer> ||
                    requires { requires Recipe<Reducer>::takes == Takes::number; };

template <class Reducer>
concept PassesWeights = requires { requires Recipe<Reducer>::weights == Weights::passed; };

template <bool OnHost, class Domain>
struct Binder {
  static constexpr bool on_host = OnHost;

  const Domain& domain;
  /// Whether a bad parameter throws.
  bool checked = true;

  auto sites() const {
    if constexpr (Piecewise<Domain>) {
      return sites_of(domain);
    } else {
      return BoxSites{};
    }
  }

  /// The bound reducer for cells of type `T`, which may have weights and several values.
  template <class T, class Reducer>
  auto to(const Reducer& reducer) const {
    using Value = UnweightedType<T>;
    if constexpr (OfNumbers<Reducer> && is_complex<Value> && !TakesComplex<Reducer>) {
      return bind_complex<T>(reducer, *this);
    } else if constexpr (OfNumbers<Reducer> && HasParts<Value> && !is_complex<Value>) {
      return to<T>(each(reducer));
    } else if constexpr (is_weighted<T> && !PassesWeights<Reducer>) {
      return to_weighted<T>(reducer);
    } else if constexpr (HasRecipe<Reducer>) {
      if constexpr (check_number<
                        std::conditional_t<OfNumbers<Reducer>, typename RealPart<Value>::type, int>>()) {
        return Recipe<Reducer>::template bind<T>(reducer, *this);
      } else {
        return Counting{};
      }
    } else {
      static_assert(
          !(Piecewise<Domain> && UsesPositions<decltype(bind_reducer<T, OnHost>(reducer))>),
          "blockfold::reduce: a Kokkos reducer cannot locate a cell of a mesh, so use ArgMin or ArgMax");
      return bind_reducer<T, OnHost>(reducer);
    }
  }

 private:
  template <class T, class Reducer>
  auto to_weighted([[maybe_unused]] const Reducer& reducer) const {
    using Value = decltype(T::value);
    if constexpr (std::is_same_v<Reducer, Count> || CompleteUserReducer<Reducer, T>) {
      return bind_reducer<T, OnHost>(reducer);
    } else if constexpr (Selecting<Reducer>) {
      return to<T>(unweighted(reducer));
    } else if constexpr (Adding<Reducer>) {
      return bind_weighted<Numbers<Value>, decltype(T::weight)>(reducer, checked);
    } else if constexpr (names_accumulator<Reducer> && Adding<typename TagOf<Reducer>::type>) {
      using Accumulator = typename Reducer::accumulator_type;
      static_assert(std::is_floating_point_v<Accumulator>,
                    "blockfold::accumulate_in: with weights, the accumulator must be a floating-point type");
      return bind_weighted<Numbers<Value, Accumulator>, decltype(T::weight)>(reducer.reducer, checked);
    } else if constexpr (is_exact<Reducer>) {
      if constexpr (check_exact<Value>() && check_exact<decltype(T::weight)>()) {
        return bind_exact_weighted<Numbers<Value>, decltype(reducer.reducer)>();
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
};

}  // namespace blockfold::detail
