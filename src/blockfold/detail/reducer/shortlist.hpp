#pragma once

#include <Kokkos_Core.hpp>

namespace blockfold::detail {

/// The `K` best cells, in order, by the rules of a reducer that keeps the single best. That has
/// `displaces(a, b)`, which says whether one of its states is better than another.
template <class Single, int K>
struct Shortlist {
  using Entry = typename Single::state_type;
  using state_type = Kokkos::Array<Entry, K>;
  static constexpr int length = K;
  static constexpr bool commutative = Single::commutative;
  static constexpr bool rounds = false;
  static constexpr bool uses_positions = true;

  Single single;

  KOKKOS_FUNCTION static state_type identity() {
    state_type list;
    for (int index = 0; index < K; ++index) list[index] = Single::identity();
    return list;
  }

  /// Returns whether the entry has got onto the list.
  KOKKOS_FORCEINLINE_FUNCTION static bool offer(state_type& list, const Entry& entry) {
    if (!Single::displaces(entry, list[K - 1])) return false;
    int index = K - 1;
    for (; index > 0 && Single::displaces(entry, list[index - 1]); --index) list[index] = list[index - 1];
    list[index] = entry;
    return true;
  }

  template <class T, class Position>
  KOKKOS_FUNCTION void add(state_type& list, const T& cell, const Position& position) const {
    const auto key = Single::key_of(cell);
    if (!Single::Order::beats(list[K - 1].key, key)) offer(list, {key, single.sites.site_of(position)});
  }

  /// It counts how many entries each list gives, and then merges those from the back, which needs no copy.
  KOKKOS_FUNCTION static void merge(state_type& list, const state_type& later) {
    int taken = 0;
    while (taken < K && Single::displaces(later[taken], list[K - 1 - taken])) ++taken;
    for (int kept = K - taken; taken > 0;) {
      Entry& last = list[kept + taken - 1];
      if (kept > 0 && Single::displaces(later[taken - 1], list[kept - 1])) {
        last = list[--kept];
      } else {
        last = later[--taken];
      }
    }
  }

  template <class Domain>
  KOKKOS_FUNCTION auto finish(const state_type& list, const Domain& domain) const {
    Kokkos::Array<decltype(single.finish(list[0], domain)), K> results;
    for (int index = 0; index < K; ++index) results[index] = single.finish(list[index], domain);
    return results;
  }
};

template <class Reducer>
concept IsShortlist = requires(const Reducer& reducer) { reducer.single; };

}  // namespace blockfold::detail
