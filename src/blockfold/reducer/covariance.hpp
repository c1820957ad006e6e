#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <limits>
#include <type_traits>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/reducer/comoments.hpp>
#include <blockfold/detail/reducer/compound.hpp>
#include <blockfold/detail/reducer/exact/comoments.hpp>
#include <blockfold/detail/reducer/projections.hpp>
#include <blockfold/detail/reducer/recipe.hpp>
#include <blockfold/reducer/exact.hpp>

namespace blockfold {
namespace detail {

/// Refuses `Covariance{x, y}`. A constructor of the reducer's own would rule out `{.sample = true}`.
struct NoArgument {
  NoArgument() = default;

  template <class Argument>
  NoArgument(const Argument& /*argument*/) {
    static_assert(sizeof(Argument) == 0,
                  "blockfold: Covariance and Correlation take their fields from the call, as in "
                  "reduce(zip(x, y), Covariance{}) or reduce(zip(x, y), Covariance{.sample = true})");
  }
};

}  // namespace detail

/// Gives the covariance of the two numbers in each cell, for a field such as `zip(x, y)`. It divides by the
/// number of cells, n, or with `Covariance{.sample = true}` by n - 1.
struct Covariance {
  detail::NoArgument no_x{}, no_y{};
  bool sample = false;
};

/// Gives Pearson's correlation of the two numbers in each cell, for a field such as `zip(x, y)`. The result
/// is NaN if either number is the same in every cell.
struct Correlation {
  detail::NoArgument no_x{}, no_y{};
};

namespace detail {

template <class Result>
struct CovarianceOf {
  bool sample = false;

  bool parameters() const { return sample; }

  template <class Number>
  KOKKOS_FUNCTION Result operator()(const Comoments<Number>& sums) const {
    const Number divisor = sums.x.count - Number{sample ? 1.0 : 0.0};
    if (!(divisor.factor > 0)) return quiet_nan<Result>();
    return to_result<Result>(ratio(sums.about_means(), divisor));
  }
};

template <class Result>
struct CorrelationOf {
  template <class Number>
  KOKKOS_FUNCTION Result operator()(const Comoments<Number>& sums) const {
    if (!(sums.x.count.factor > 0)) return quiet_nan<Result>();
    const Number xx = sums.x.about_mean();
    const Number yy = sums.y.about_mean();
    if (!(xx.factor > 0) || !(yy.factor > 0)) return quiet_nan<Result>();
    const auto value = ratio(sums.about_means(), (xx * yy).root());
    return to_result<Result>(value > 1 ? 1 : value < -1 ? -1 : value);
  }
};

template <class T>
concept PairOfNumbers = Parts<T>::count == 2 && Number<PartType<T, 0>> && Number<PartType<T, 1>>;

template <class T>
constexpr bool check_pair() {
  static_assert(PairOfNumbers<T>,
                "blockfold::reduce: Covariance and Correlation need cells of two numbers, as zip(x, y) has");
  return PairOfNumbers<T>;
}

template <class Tag>
  requires OneOf<Tag, Covariance, Correlation>
struct Recipe<Tag> : RecipeFor<Takes::cell, Weights::passed> {
  template <class T, class Binder>
  static auto bind([[maybe_unused]] const Tag& tag, [[maybe_unused]] const Binder& binder) {
    if constexpr (!check_pair<UnweightedType<T>>()) {
      return Counting{};
    } else if constexpr (std::is_same_v<Tag, Correlation>) {
      return derive(CorrelationOf<typename PairNumbers<T>::Result>{}, JointSpread<T>{});
    } else {
      if (is_weighted<T> && binder.checked && tag.sample)
        fail("reduce", "a weighted Covariance has no sample form; use unweighted, or leave sample out");
      return derive(CovarianceOf<typename PairNumbers<T>::Result>{tag.sample}, JointSpread<T>{});
    }
  }
};

template <class Tag>
struct ExactOfPairs {
  Tag reducer;
};

template <class Tag>
struct Recipe<ExactOfPairs<Tag>> : RecipeFor<Takes::cell, Weights::passed> {
  template <class T, class Binder>
  static auto bind([[maybe_unused]] const ExactOfPairs<Tag>& request, const Binder& /*binder*/) {
    if constexpr (!check_pair<UnweightedType<T>>()) {
      return Counting{};
    } else if constexpr (is_weighted<T>) {
      static_assert(sizeof(T) == 0,
                    "blockfold::exact: a weighted Covariance or Correlation has no exact form");
      return Counting{};
    } else if constexpr (sizeof(typename PairNumbers<T>::X::value) > sizeof(double) ||
                         sizeof(typename PairNumbers<T>::Y::value) > sizeof(double)) {
      static_assert(sizeof(T) == 0, "blockfold::exact: the field's values must be no wider than double");
      return Counting{};
    } else {
      using X = typename PairNumbers<T>::X;
      using Y = typename PairNumbers<T>::Y;
      using Result = typename PairNumbers<T>::Result;
      using SumOfX = Projected<PartAt<0>, ExactTotalOf<X, Values>>;
      using SumOfY = Projected<PartAt<1>, ExactTotalOf<Y, Values>>;
      using SumOfProducts = ExactTotal<WholeProducts<X, Y>>;
      if constexpr (std::is_same_v<Tag, Covariance>) {
        return Derived<ExactCovariance<Result>, SumOfX, SumOfY, SumOfProducts, Counting>{
            {}, {request.reducer.sample}};
      } else {
        return Derived<ExactCorrelation<Result>, SumOfX, SumOfY, SumOfProducts,
                       Projected<PartAt<0>, UnroundedSquares<X>>, Projected<PartAt<1>, UnroundedSquares<Y>>,
                       Counting>{};
      }
    }
  }
};

}  // namespace detail

/// Returns a form of `reducer` that gives the same bits in any order, on any split and on any backend.
constexpr auto exact(const Covariance& reducer) { return detail::ExactOfPairs<Covariance>{reducer}; }

/// Returns a form of `reducer` that gives the same bits in any order, on any split and on any backend.
constexpr auto exact(const Correlation& reducer) { return detail::ExactOfPairs<Correlation>{reducer}; }

/// Returns `reducer` as it is, because it is exact already.
template <class Tag>
constexpr auto exact(const detail::ExactOfPairs<Tag>& reducer) {
  return reducer;
}

}  // namespace blockfold
