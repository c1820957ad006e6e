#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include <blockfold/detail/reducer/recipe.hpp>
#include <blockfold/reducer/sum.hpp>

namespace blockfold {

/// Gives the middle value, or the mean of the two middle values, as `numpy.median` does. On a weighted field
/// it is the same as `Quantile{0.5}`.
struct Median {};

/// Gives the value below which a `share` of the cells lie, as `numpy.quantile` does by default. On a weighted
/// field it gives the least value whose cumulative weight reaches that share of the total. It is exact, and
/// may read the field more than once.
struct Quantile {
  double share;

  /// Takes the share as a number `from_0_to_1`, so the 90th percentile is `Quantile{0.9}`.
  constexpr explicit Quantile(double from_0_to_1) : share(from_0_to_1) {}

  /// Refuses several shares.
  template <class Second, class... More>
  Quantile(double first, Second /*second*/, More... /*more*/) : share(first) {
    static_assert(sizeof(Second) == 0,
                  "blockfold::Quantile: it takes one share, so for several write Quantiles{0.1, 0.9}");
  }
};

/// Gives several quantiles as a `Kokkos::Array`, in the order of their `shares`, which need not be sorted.
template <std::size_t Count>
struct Quantiles {
  static_assert(Count > 0, "blockfold::Quantiles: it needs at least one share");

  std::array<double, Count> shares;

  /// Takes `each` share as an argument of its own, as in `Quantiles{0.25, 0.5, 0.75}`.
  template <class... Shares>
    requires(sizeof...(Shares) == Count && (std::is_arithmetic_v<Shares> && ...))
  constexpr explicit Quantiles(Shares... each) : shares{static_cast<double>(each)...} {}

  /// Takes `all` the shares from an array.
  constexpr explicit Quantiles(const std::array<double, Count>& all) : shares(all) {}

  /// Refuses any other container.
  template <class Container>
    requires requires(const Container& container) { container.size(); }
  explicit Quantiles(const Container& /*shares*/) : shares{} {
    static_assert(
        sizeof(Container) == 0,
        "blockfold::Quantiles: the number of shares is fixed at compile time, so list them or pass a "
        "std::array<double, N>; otherwise make a call for each Quantile");
  }
};

template <class Container>
  requires requires(const Container& container) { container.size(); }
Quantiles(const Container&) -> Quantiles<1>;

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
