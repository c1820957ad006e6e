#pragma once

#include <cstdint>
#include <type_traits>

#include <blockfold/core/error.hpp>
#include <blockfold/core/weighted_value.hpp>
#include <blockfold/reducer/exact/exact.hpp>

// The built-in reducers on `Weighted` cells. `N` is the `Numbers` of the values, and `Real` the type of a
// value times a weight.

namespace blockfold {
namespace detail {

template <class Reducer>
struct Unweighted {
  Reducer reducer;
};

template <class N, class Real>
struct WeightedRoot : RootOfSquares<Numbers<Real>, false> {
  using Plain = RootOfSquares<Numbers<Real>, false>;

  template <class Cell>
  KOKKOS_FUNCTION static void add(typename Plain::state_type& state, const Cell& cell,
                                  std::int64_t position) {
    const auto value = N::template read<Real>(cell.value);
    if (std::is_same_v<Real, double> && WeightedSquares<N>::in_range(cell)) {
      state.medium += WeightedSquares<N>::term(cell, 0);
    } else {
      Plain::add(state, Kokkos::sqrt(static_cast<Real>(cell.weight)) * value, position);
    }
  }
};

template <class N, class Real>
struct WeightedVariance : Pivoted<Real, Real> {
  using typename Pivoted<Real, Real>::state_type;

  template <class Cell>
  KOKKOS_FUNCTION static void add(state_type& state, const Cell& cell, std::int64_t /*position*/) {
    const auto value = N::template read<Real>(cell.value);
    const bool finite = is_finite(value) && is_finite(cell.weight);
    WeightedVariance::merge(state, {value, finite ? 0 : quiet_nan<Real>(), 0, cell.weight});
  }

  template <class Domain>
  KOKKOS_FUNCTION static auto finish(const state_type& state, const Domain& /*domain*/) {
    return WeightedVariance::template variance<typename N::real_result>(state, state.count);
  }
};

/// A total as it is, or divided by a total of weights.
template <class Result>
struct Quotient {
  template <class Real, class Weight = Real>
  KOKKOS_FUNCTION Result operator()(Real total, Weight weights = 1) const {
    return weights == 0 ? quiet_nan<Result>() : to_result<Result>(total / weights);
  }
};

template <class Result, class Root>
struct RootOfQuotient {
  template <class Weight = double>
  KOKKOS_FUNCTION Result operator()(const typename Root::state_type& squares, Weight weights = 1) const {
    if (squares.medium < 0) return quiet_nan<Result>();
    return Quotient<Result>{}(Root::finish(squares, 0), Kokkos::sqrt(weights));
  }
};

template <class N, class Weight, class Tag>
auto bind_weighted([[maybe_unused]] const Tag& tag) {
  using Real = std::common_type_t<typename N::real, Weight>;
  using Result = typename N::real_result;
  using Total = Builtin<Sum, Numbers<Real>>;
  using Weights = Projected<WeightOf, Builtin<Sum, Numbers<Weight>>>;
  using Root = WeightedRoot<N, Real>;
  if constexpr (OneOf<Tag, Sum, NormL1>) {
    return Derived<Quotient<Result>, Projected<ProductOf<N, std::is_same_v<Tag, NormL1>>, Total>>{};
  } else if constexpr (std::is_same_v<Tag, Mean>) {
    return Derived<Quotient<Result>, Projected<ProductOf<N>, Total>, Weights>{};
  } else if constexpr (std::is_same_v<Tag, NormL2>) {
    return Derived<RootOfQuotient<Result, Root>, Root>{};
  } else if constexpr (std::is_same_v<Tag, Rms>) {
    return Derived<RootOfQuotient<Result, Root>, Root, Weights>{};
  } else {
    if (tag.sample)
      fail("reduce", "a weighted Variance has no sample form; use unweighted, or leave sample out");
    return WeightedVariance<N, Real>{};
  }
}

template <class N, class Tag>
auto bind_exact_weighted() {
  using Result = typename N::real_result;
  using Total = ExactTotal<Values>;
  using Weights = Projected<WeightOf, Total>;
  if constexpr (OneOf<Tag, Sum, NormL1>) {
    return Derived<ExactSum<Result>, Projected<ProductOf<N, std::is_same_v<Tag, NormL1>>, Total>>{};
  } else if constexpr (std::is_same_v<Tag, Mean>) {
    return Derived<ExactMean<Result>, Projected<ProductOf<N>, Total>, Weights>{};
  } else if constexpr (std::is_same_v<Tag, NormL2>) {
    return Derived<ExactRoot<Result>, ExactTotal<WeightedSquares<N>>>{};
  } else if constexpr (std::is_same_v<Tag, Rms>) {
    return Derived<ExactRoot<Result>, ExactTotal<WeightedSquares<N>>, Weights>{};
  } else {
    static_assert(sizeof(Tag) == 0, "blockfold::exact: a weighted Variance has no exact form");
    return Counting{};
  }
}

}  // namespace detail

/// Gives a reducer the values of a weighted field without their weights. On any other field it has no effect.
template <class Reducer>
auto unweighted(const Reducer& reducer) {
  return detail::Unweighted<std::decay_t<Reducer>>{reducer};
}

}  // namespace blockfold
