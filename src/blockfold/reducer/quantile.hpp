#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include <blockfold/detail/reducer/recipe.hpp>
#include <blockfold/reducer/sum.hpp>

namespace blockfold {

/// The middle value, or the mean of the two middle ones, as `numpy.median` gives it. With weights it is
/// `Quantile{0.5}`.
struct Median {};

/// The value below which a share of the cells lie, from 0 to 1, as `numpy.quantile` gives it by default. With
/// weights it is the least value whose cumulative weight reaches that share of the total. It is exact, and
/// may read the field more than once.
struct Quantile {
  double share;

  constexpr explicit Quantile(double from_0_to_1) : share(from_0_to_1) {}

  /// Refuses several shares.
  template <class Second, class... More>
  Quantile(double first, Second /*second*/, More... /*more*/) : share(first) {
    static_assert(sizeof(Second) == 0,
                  "blockfold::Quantile: it takes one share, so for several write Quantiles{0.1, 0.9}");
  }
};

/// Several quantiles, in any order. The result is a `Kokkos::Array`.
template <std::size_t Count>
struct Quantiles {
  static_assert(Count > 0, "blockfold::Quantiles: it needs at least one share");

  std::array<double, Count> shares;

  template <class... Shares>
    requires(sizeof...(Shares) == Count && (std::is_arithmetic_v<Shares> && ...))
  constexpr explicit Quantiles(Shares... each) : shares{static_cast<double>(each)...} {}

  constexpr explicit Quantiles(const std::array<double, Count>& all) : shares(all) {}
};

template <class... Shares>
  requires(std::is_arithmetic_v<Shares> && ...)
Quantiles(Shares...) -> Quantiles<sizeof...(Shares)>;

namespace detail {

template <class Reducer>
inline constexpr bool is_quantile = OneOf<Reducer, Median, Quantile>;

template <std::size_t Count>
inline constexpr bool is_quantile<Quantiles<Count>> = true;

/// A call that can take several passes never binds a quantile, so this only reports the others. Like the
/// reducers that ignore weights, a quantile is exact as it is.
template <class Reducer>
  requires is_quantile<Reducer>
struct Recipe<Reducer> : RecipeFor<Takes::cell, Weights::ignored> {
  template <class T, class Binder>
  static Counting bind(const Reducer& /*request*/, const Binder& /*binder*/) {
    static_assert(sizeof(T) == 0,
                  "blockfold: a median or quantile may take several passes, so pass it straight to reduce or "
                  "reduce_into, and not to each, reduce_state or team_reducer; to accumulate over steps, "
                  "count the cells in bins");
    return {};
  }
};

}  // namespace detail
}  // namespace blockfold
