#pragma once

#include <type_traits>

#include <blockfold/detail/reducer/compound.hpp>
#include <blockfold/detail/reducer/exact/formulas.hpp>
#include <blockfold/detail/reducer/exact/total.hpp>
#include <blockfold/detail/reducer/projections.hpp>
#include <blockfold/detail/reducer/recipe.hpp>
#include <blockfold/reducer/extrema.hpp>
#include <blockfold/reducer/moments.hpp>
#include <blockfold/reducer/norms.hpp>
#include <blockfold/reducer/sum.hpp>

namespace blockfold {
namespace detail {

/// The built-in reducers that never round, and that weights mean nothing to.
template <class Tag>
concept Selecting =
    OneOf<Tag, Min, Max, NormLinf, Count> || requires { requires Recipe<Tag>::weights == Weights::ignored; };

/// Those that add up their cells, and so have weighted and exact forms.
template <class Tag>
concept Adding = OneOf<Tag, Sum, Mean, NormL1, NormL2, Rms, Variance>;

template <class Tag>
struct Exact {
  Tag reducer;
};

template <class Tag>
inline constexpr bool is_exact = false;

template <class Tag>
inline constexpr bool is_exact<Exact<Tag>> = true;

/// An exact total of the cells' terms. The terms take `float` and `double` as they are.
template <class N, class Terms>
using ExactTotalOf = std::conditional_t<WideIntegers<N>, ExactTotal<IntegerPowers<N, Terms::degree>>,
                                        std::conditional_t<Ieee<typename N::element>, ExactTotal<Terms>,
                                                           Projected<AsDouble<N>, ExactTotal<Terms>>>>;

/// That of their squares with no rounding, which those of narrow numbers have anyway.
template <class N>
using UnroundedSquares =
    ExactTotalOf<N, std::conditional_t<(std::numeric_limits<typename N::value>::digits > 26), WholeSquares,
                                       RoundedSquares>>;

template <class N, class Tag>
auto bind_exact([[maybe_unused]] const Tag& tag) {
  using Result = typename N::real_result;
  using Total = ExactTotalOf<N, Values>;
  using Squares = ExactTotalOf<N, RoundedSquares>;
  if constexpr (std::is_integral_v<typename N::sum> && OneOf<Tag, Sum, NormL1>) {
    return Builtin<Tag, N>{};
  } else if constexpr (std::is_same_v<Tag, Sum>) {
    return Derived<ExactSum<Result>, Total>{};
  } else if constexpr (std::is_same_v<Tag, NormL1>) {
    return Derived<ExactSum<Result>, Projected<MagnitudeOf<N>, ExactTotal<Values>>>{};
  } else if constexpr (std::is_same_v<Tag, Mean>) {
    return Derived<ExactMean<Result>, Total, Counting>{};
  } else if constexpr (std::is_same_v<Tag, NormL2>) {
    return Derived<ExactRoot<Result>, Squares>{};
  } else if constexpr (std::is_same_v<Tag, Rms>) {
    return Derived<ExactRoot<Result>, Squares, Counting>{};
  } else {
    return Derived<ExactVariance<Result>, Total, UnroundedSquares<N>, Counting>{{}, {tag.sample}};
  }
}

}  // namespace detail

/// Returns a form of `reducer` that gives the same bits in any order, on any split and on any backend.
///
/// @param reducer `Sum`, `Mean`, `NormL1`, `NormL2`, `Rms` or `Variance`. A reducer that selects or counts
///     cells never rounds, and is returned as it is.
template <class Reducer>
constexpr auto exact(const Reducer& reducer) {
  if constexpr (detail::Adding<Reducer>) {
    return detail::Exact<Reducer>{reducer};
  } else {
    static_assert(detail::Selecting<Reducer> || detail::is_exact<Reducer>,
                  "blockfold::exact: it applies to Sum, Mean, NormL1, NormL2, Rms and Variance, "
                  "and to Covariance and Correlation");
    return reducer;
  }
}

}  // namespace blockfold
