#pragma once

#include <cstdint>
#include <limits>

#include <blockfold/core/box.hpp>
#include <blockfold/detail/reducer/ranking.hpp>
#include <blockfold/detail/reducer/recipe.hpp>
#include <blockfold/reducer/builtin.hpp>

namespace blockfold {

/// Gives the least value. The result is NaN if any cell is, and -0 is less than +0.
struct Min {};

/// Gives the greatest value. The result is NaN if any cell is, and +0 is greater than -0.
struct Max {};

/// Gives the least value and its cell, as a `Located`, or on a mesh as a `MeshLocated`. The first cell in
/// index order wins a tie. If any cell is NaN, it gives the first NaN.
struct ArgMin {};

/// Gives the greatest value and its cell, by the same rules as `ArgMin`.
struct ArgMax {};

/// A value and the cell that holds it. If there was no cell, `found` is false and `index` is zero.
template <class T, int Rank>
struct Located {
  /// The cell's value.
  T value{};
  /// The cell's index on each axis.
  Coordinates<Rank, std::int64_t> index{};
  /// Whether there was any cell to choose.
  bool found = false;
  /// In a call across ranks, the rank that holds the cell.
  int owner = 0;
};

namespace detail {

template <class N, End Which, class Value = typename N::value>
struct Extremum {
  using Order = Ranking<Value, Which>;
  using state_type = typename Order::key_type;
  static constexpr bool commutative = true;
  static constexpr bool rounds = false;

  KOKKOS_FUNCTION static state_type identity() { return Order::worst(); }
  KOKKOS_FUNCTION static void merge(state_type& best, state_type other) {
    best = Order::beats(other, best) ? other : best;
  }
  KOKKOS_FUNCTION static void add(state_type& best, const typename N::element& cell,
                                  std::int64_t /*position*/) {
    merge(best, Order::key(N::read(cell)));
  }

  template <class Domain>
  KOKKOS_FUNCTION static Value finish(state_type best, const Domain& /*box*/) {
    return Order::value(best);
  }
};

/// How a domain tells its cells apart, and which comes first. In a box a cell's site is its position.
struct BoxSites {
  using site_type = std::int64_t;
  static constexpr site_type last_position = std::numeric_limits<site_type>::max();

  /// After every cell, so that a cell with the worst value still wins its tie with the identity.
  KOKKOS_FUNCTION static site_type nowhere() { return last_position; }
  KOKKOS_FUNCTION static site_type site_of(std::int64_t position) { return position; }
  KOKKOS_FUNCTION static bool precedes(site_type a, site_type b) { return a < b; }

  template <class T, int Rank, class Index>
  KOKKOS_FUNCTION static Located<T, Rank> locate(T value, site_type site, const Box<Rank, Index>& box) {
    if (site == nowhere()) return {.value = value};
    return {value, cell_at(box, site), true};
  }

  /// What orders a cell among those of other ranks, axis by axis.
  template <class T, int Rank>
  static Coordinates<Rank, std::int64_t> order(site_type /*site*/, const Located<T, Rank>& located) {
    return located.index;
  }
};

/// The rest of a reducer whose state is the best key so far, and its cell.
template <class Ranks, class Sites>
struct BestSite {
  using Order = Ranks;
  struct state_type {
    typename Order::key_type key;
    typename Sites::site_type site;
  };
  static constexpr bool commutative = true;
  static constexpr bool rounds = false;

  Sites sites;

  KOKKOS_FUNCTION static state_type identity() { return {Order::worst(), Sites::nowhere()}; }
  KOKKOS_FUNCTION static bool found(const state_type& best) {
    return Sites::precedes(best.site, Sites::nowhere());
  }

  KOKKOS_FUNCTION static bool displaces(const state_type& a, const state_type& b) {
    return !Order::beats(b.key, a.key) && (Order::beats(a.key, b.key) || Sites::precedes(a.site, b.site));
  }

  KOKKOS_FUNCTION static void merge(state_type& best, const state_type& other) {
    if (displaces(other, best)) best = other;
  }

  template <class Domain>
  KOKKOS_FUNCTION auto finish(const state_type& best, const Domain& domain) const {
    return sites.locate(Order::value(best.key), best.site, domain);
  }
};

template <class N, End Which, class Sites>
struct LocatedExtremum : BestSite<Ranking<typename N::value, Which>, Sites> {
  using Order = Ranking<typename N::value, Which>;
  using typename BestSite<Order, Sites>::state_type;

  KOKKOS_FUNCTION static auto key_of(const typename N::element& cell) { return Order::key(N::read(cell)); }

  template <class Position>
  KOKKOS_FUNCTION void add(state_type& best, const typename N::element& cell,
                           const Position& position) const {
    const auto key = key_of(cell);
    if (!Order::beats(best.key, key)) LocatedExtremum::merge(best, {key, this->sites.site_of(position)});
  }
};

template <class Bound>
concept Locating = requires(const Bound& bound) { bound.sites; };

template <class N>
struct Builtin<Min, N> : Extremum<N, End::least> {};

template <class N>
struct Builtin<Max, N> : Extremum<N, End::greatest> {};

template <class Tag>
  requires OneOf<Tag, ArgMin, ArgMax>
struct Recipe<Tag> : RecipeFor<Takes::number, Weights::ignored> {
  template <class T, class Binder>
  static auto bind(const Tag& /*tag*/, const Binder& binder) {
    constexpr End end = std::is_same_v<Tag, ArgMin> ? End::least : End::greatest;
    return LocatedExtremum<Numbers<T>, end, decltype(binder.sites())>{{binder.sites()}};
  }
};

}  // namespace detail
}  // namespace blockfold
