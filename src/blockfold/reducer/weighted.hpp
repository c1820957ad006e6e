#pragma once

#include <cstdint>
#include <type_traits>

#include <blockfold/core/error.hpp>
#include <blockfold/core/weighted_value.hpp>
#include <blockfold/reducer/exact.hpp>

// The built-in reducers on `Weighted` cells. `N` is the `Numbers` of the values, and `Real` the type of a
// value times a weight.

namespace blockfold {
namespace detail {

template <class Reducer>
struct Unweighted {
  Reducer reducer;
};

template <class Reducer>
struct Recipe<Unweighted<Reducer>> : RecipeFor<Takes::cell, Weights::passed> {
  template <class T, class Binder>
  static auto bind(const Unweighted<Reducer>& plain, const Binder& binder) {
    const auto bound = binder.template to<UnweightedType<T>>(plain.reducer);
    if constexpr (is_weighted<T>) {
      return project<ValueOf>(bound);
    } else {
      return bound;
    }
  }
};

template <class N, class Real>
struct WeightedVariance : Spread<N, Real, Real> {
  using Base = Spread<N, Real, Real>;
  using typename Base::state_type;

  template <class Cell>
  KOKKOS_FUNCTION static void add(state_type& state, const Cell& cell, std::int64_t /*position*/) {
    const auto value = N::template read<Real>(cell.value);
    const Real rest = WideIntegers<N> ? Base::deviation(cell.value, value) : 0;
    const typename Base::Sums sums{value, cell.weight * rest, cell.weight * rest * rest, cell.weight};
    if (is_finite(value) && Base::is_safe(sums, rest == 0)) [[likely]] {
      Base::merge(state, {sums, {}, false});
    } else {
      state = Base::add_slowly(state, cell.value, cell.weight);
    }
  }

  template <class Domain>
  KOKKOS_FUNCTION static auto finish(const state_type& state, const Domain& /*domain*/) {
    return Base::variance(state, state.sums.count);
  }
};

/// A total as it is, or divided by a total of weights. With `Root`, the square root of that.
template <class Result, bool Root = false>
struct Ratio {
  template <class Real, class Weight = Real>
  KOKKOS_FUNCTION Result operator()(const Scaled<Real>& total, const Scaled<Weight>& weights = {1}) const {
    if (weights.factor == 0 || !is_finite(weights.factor)) return quiet_nan<Result>();
    const Scaled<Real> divisor{weights.factor, weights.exponent};
    return to_result<Result>(Root ? (total / divisor).root().value() : ratio(total, divisor));
  }
};

template <class N, class Weight, class Tag>
auto bind_weighted([[maybe_unused]] const Tag& tag, [[maybe_unused]] bool checked) {
  using Real = std::common_type_t<typename N::real, Weight>;
  using Result = typename N::real_result;
  using TotalWeight = Projected<WeightOf, ScaledTotal<Numbers<Weight>, Weight, Summand::value>>;
  using Squares = ScaledTotal<N, Real, Summand::weighted_square, true>;
  if constexpr (OneOf<Tag, Sum, NormL1>) {
    constexpr Summand kind = std::is_same_v<Tag, Sum> ? Summand::product : Summand::product_magnitude;
    return Derived<Ratio<Result>, ScaledTotal<N, Real, kind>>{};
  } else if constexpr (std::is_same_v<Tag, Mean>) {
    return Derived<Ratio<Result>, ScaledTotal<N, Real, Summand::product, true>, TotalWeight>{};
  } else if constexpr (std::is_same_v<Tag, NormL2>) {
    return Derived<Ratio<Result, true>, Squares>{};
  } else if constexpr (std::is_same_v<Tag, Rms>) {
    return Derived<Ratio<Result, true>, Squares, TotalWeight>{};
  } else {
    if (checked && tag.sample)
      fail("reduce", "a weighted Variance has no sample form; use unweighted, or leave sample out");
    return WeightedVariance<N, Real>{};
  }
}

template <class N, class Tag>
auto bind_exact_weighted() {
  using Result = typename N::real_result;
  using TotalWeight = Projected<WeightOf, ExactTotal<Values>>;
  if constexpr (OneOf<Tag, Sum, NormL1>) {
    return Derived<ExactSum<Result>, ExactTotal<Products<N, std::is_same_v<Tag, NormL1>>>>{};
  } else if constexpr (std::is_same_v<Tag, Mean>) {
    return Derived<ExactMean<Result>, ExactTotal<Products<N>>, TotalWeight>{};
  } else if constexpr (std::is_same_v<Tag, NormL2>) {
    return Derived<ExactRoot<Result>, ExactTotal<WeightedSquares<N>>>{};
  } else if constexpr (std::is_same_v<Tag, Rms>) {
    return Derived<ExactRoot<Result>, ExactTotal<WeightedSquares<N>>, TotalWeight>{};
  } else {
    static_assert(sizeof(Tag) == 0, "blockfold::exact: a weighted Variance has no exact form");
    return Counting{};
  }
}

}  // namespace detail

/// Returns a form of `reducer` that gets the values of a weighted field without their weights. On any other
/// field it is the same as `reducer`.
template <class Reducer>
auto unweighted(const Reducer& reducer) {
  return detail::Unweighted<std::decay_t<Reducer>>{reducer};
}

}  // namespace blockfold
