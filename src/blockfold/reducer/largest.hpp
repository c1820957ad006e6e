#pragma once

#include <Kokkos_Core.hpp>

#include <blockfold/detail/reducer/recipe.hpp>
#include <blockfold/detail/reducer/shortlist.hpp>
#include <blockfold/reducer/extrema.hpp>

namespace blockfold {

/// Gives the `K` greatest values and their cells, greatest first, as a `Kokkos::Array` of what `ArgMax`
/// gives. Ties and NaN are ordered as for `ArgMax`. If there are fewer than `K` cells, `found` is false in
/// the last entries.
template <int K>
struct Largest {
  static_assert(K >= 1 && K <= 256,
                "blockfold::Largest: it keeps from 1 to 256 cells; for more, find a threshold with Quantile");

  Largest() = default;

  /// Refuses a count that is not a template argument.
  explicit Largest(int /*count*/) {
    static_assert(K < 0, "blockfold::Largest: the count is a template argument, as in Largest<5>{}");
  }
};

Largest(int) -> Largest<1>;

/// Gives the `K` least values and their cells, least first, by the same rules as `Largest`.
template <int K>
struct Smallest {
  static_assert(
      K >= 1 && K <= 256,
      "blockfold::Smallest: it keeps from 1 to 256 cells; for more, find a threshold with Quantile");

  Smallest() = default;

  /// Refuses a count that is not a template argument.
  explicit Smallest(int /*count*/) {
    static_assert(K < 0, "blockfold::Smallest: the count is a template argument, as in Smallest<5>{}");
  }
};

Smallest(int) -> Smallest<1>;

namespace detail {

template <class Single, int K>
struct ShortlistRecipe : RecipeFor<Takes::number, Weights::ignored> {
  template <class T, class Request, class Binder>
  static auto bind(const Request& /*request*/, const Binder& binder) {
    return Shortlist<decltype(binder.template to<T>(Single{})), K>{binder.template to<T>(Single{})};
  }
};

template <int K>
struct Recipe<Largest<K>> : ShortlistRecipe<ArgMax, K> {};

template <int K>
struct Recipe<Smallest<K>> : ShortlistRecipe<ArgMin, K> {};

}  // namespace detail
}  // namespace blockfold
