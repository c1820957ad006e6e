#pragma once

#include <Kokkos_Core.hpp>

#include <blockfold/detail/reducer/compound.hpp>
#include <blockfold/detail/reducer/recipe.hpp>
#include <blockfold/reducer/extrema.hpp>

namespace blockfold {

/// Gives the results of `Min` and `Max` together, as an `Extremes`.
struct MinMax {};

/// The result of `MinMax`: the least value, `min`, and the greatest, `max`.
template <class T>
struct Extremes {
  T min{};
  T max{};
};

namespace detail {

struct MakeExtremes {
  template <class T>
  KOKKOS_FUNCTION Extremes<T> operator()(T min, T max) const {
    return {min, max};
  }
};

template <>
struct Recipe<MinMax> : RecipeFor<Takes::number, Weights::ignored> {
  template <class T, class Binder>
  static auto bind(const MinMax& /*both*/, const Binder& binder) {
    return derive(MakeExtremes{}, binder.template to<T>(Min{}), binder.template to<T>(Max{}));
  }
};

}  // namespace detail
}  // namespace blockfold
