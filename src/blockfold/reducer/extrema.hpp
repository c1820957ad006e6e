#pragma once

#include <cstdint>
#include <limits>

#include <blockfold/core/box.hpp>
#include <blockfold/reducer/builtin.hpp>
#include <blockfold/reducer/ranking.hpp>

namespace blockfold {

/// The least value. NaN propagates, and -0 is less than +0.
struct Min {};

/// The greatest value. NaN propagates, and +0 is greater than -0.
struct Max {};

/// The least value and its index, as a `Located`. The first in index order wins a tie.
struct ArgMin {};

/// The greatest value and its index, as a `Located`. The first in index order wins a tie.
struct ArgMax {};

/// A value and the cell that holds it. If there was no cell, `found` is false and `index` is zero.
template <class T, int Rank>
struct Located {
  T value{};
  Coordinates<Rank, std::int64_t> index{};
  bool found = false;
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

template <class N, End Which>
struct LocatedExtremum {
  using numbers = N;
  using Order = Ranking<typename N::value, Which>;
  struct state_type {
    typename Order::key_type key;
    std::int64_t position;
  };
  static constexpr End end = Which;
  static constexpr bool commutative = true;
  static constexpr bool rounds = false;

  /// After every cell, so that a cell with the worst value still wins its tie with the identity.
  static constexpr std::int64_t nowhere = std::numeric_limits<std::int64_t>::max();

  KOKKOS_FUNCTION static state_type identity() { return {Order::worst(), nowhere}; }

  KOKKOS_FUNCTION static void merge(state_type& best, const state_type& other) {
    if (Order::beats(best.key, other.key)) return;
    if (Order::beats(other.key, best.key) || other.position < best.position) best = other;
  }

  KOKKOS_FUNCTION static void add(state_type& best, const typename N::element& cell, std::int64_t position) {
    merge(best, {Order::key(N::read(cell)), position});
  }

  template <int Rank, class Index>
  KOKKOS_FUNCTION static Located<typename N::value, Rank> finish(const state_type& best,
                                                                 const Box<Rank, Index>& box) {
    if (best.position == nowhere) return {.value = Order::value(best.key)};
    return {Order::value(best.key), cell_at(box, best.position), true};
  }
};

template <class N>
struct Builtin<Min, N> : Extremum<N, End::least> {};

template <class N>
struct Builtin<Max, N> : Extremum<N, End::greatest> {};

template <class N>
struct Builtin<ArgMin, N> : LocatedExtremum<N, End::least> {};

template <class N>
struct Builtin<ArgMax, N> : LocatedExtremum<N, End::greatest> {};

}  // namespace detail
}  // namespace blockfold
