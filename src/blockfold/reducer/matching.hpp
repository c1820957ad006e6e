#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/detail/reducer/compound.hpp>
#include <blockfold/detail/reducer/recipe.hpp>
#include <blockfold/detail/support/invoke.hpp>
#include <blockfold/reducer/extrema.hpp>
#include <blockfold/reducer/sum.hpp>

// The reducers that test each cell with a condition.

namespace blockfold {
namespace detail {

/// Counts the cells for which the condition is `Outcome`.
template <bool OnHost, class Condition, bool Outcome = true>
struct Matching : Counting {
  using portable_type = Counting;

  Condition condition;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void add(std::int64_t& count, const T& cell, std::int64_t /*position*/) const {
    count += static_cast<bool>(Invoke<OnHost>::call(condition, cell)) == Outcome ? 1 : 0;
  }
};

/// No value beats another, so the first cell wins.
template <class T>
struct Unranked {
  using key_type = T;

  KOKKOS_FUNCTION static T key(const T& value) { return value; }
  KOKKOS_FUNCTION static T value(const T& key) { return key; }
  KOKKOS_FUNCTION static T worst() { return T{}; }
  KOKKOS_FUNCTION static bool beats(const T& /*a*/, const T& /*b*/) { return false; }
};

template <bool OnHost, class Condition, class T, class Sites>
struct FirstMatch : BestSite<Unranked<T>, Sites> {
  using typename BestSite<Unranked<T>, Sites>::state_type;

  Condition condition;

  KOKKOS_FORCEINLINE_FUNCTION bool matches(const T& cell) const {
    return static_cast<bool>(Invoke<OnHost>::call(condition, cell));
  }

  template <class Position>
  KOKKOS_FUNCTION void add(state_type& first, const T& cell, const Position& position) const {
    if (matches(cell)) FirstMatch::merge(first, {cell, this->sites.site_of(position)});
  }
};

template <bool Zero>
struct CountIs {
  KOKKOS_FUNCTION bool operator()(std::int64_t count) const { return (count == 0) == Zero; }
};

enum class Question : std::uint8_t { how_many, all, any, first };

template <Question Asked, class Condition>
struct Query {
  Condition condition;
};

template <Question Asked, class Condition>
struct Recipe<Query<Asked, Condition>> : RecipeFor<Takes::cell, Weights::ignored> {
  template <class T, class Binder>
  static auto bind([[maybe_unused]] const Query<Asked, Condition>& query,
                   [[maybe_unused]] const Binder& binder) {
    using Matches = Matching<Binder::on_host, Condition, Asked != Question::all>;
    if constexpr (!requires(const Condition& test, const T& cell) { static_cast<bool>(test(cell)); }) {
      static_assert(sizeof(T) == 0,
                    "blockfold::reduce: count_if, all_of, any_of and first_where need a function from a "
                    "cell's value to bool");
      return Counting{};
    } else if constexpr (Asked == Question::first) {
      return FirstMatch<Binder::on_host, Condition, T, decltype(binder.sites())>{{binder.sites()},
                                                                                 query.condition};
    } else if constexpr (Asked == Question::how_many) {
      return Matches{{}, query.condition};
    } else {
      return derive(CountIs<Asked == Question::all>{}, Matches{{}, query.condition});
    }
  }
};

}  // namespace detail

/// Returns a reducer that counts the cells for which `condition(value)` is true.
template <class Condition>
auto count_if(const Condition& condition) {
  return detail::Query<detail::Question::how_many, std::decay_t<Condition>>{condition};
}

/// Returns a reducer that gives true if `condition(value)` is true for every cell, or if there are no cells.
template <class Condition>
auto all_of(const Condition& condition) {
  return detail::Query<detail::Question::all, std::decay_t<Condition>>{condition};
}

/// Returns a reducer that gives true if `condition(value)` is true for at least one cell.
template <class Condition>
auto any_of(const Condition& condition) {
  return detail::Query<detail::Question::any, std::decay_t<Condition>>{condition};
}

/// Returns a reducer that gives the first cell for which `condition(value)` is true, as a `Located`, or on a
/// mesh as a `MeshLocated`.
template <class Condition>
auto first_where(const Condition& condition) {
  return detail::Query<detail::Question::first, std::decay_t<Condition>>{condition};
}

}  // namespace blockfold
