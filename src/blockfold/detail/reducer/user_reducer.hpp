#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/reducer/predicate.hpp>

namespace blockfold::detail {

/// Any of the members of a full reducer, so that one with a member missing gets the message meant for it.
template <class Reducer>
concept LooksLikeUserReducer = requires { &Reducer::identity; } || requires { &Reducer::add; } || requires {
  &Reducer::merge;
} || requires(const Reducer& reducer) { reducer.identity(); };

template <class Reducer>
using UserState = std::remove_cvref_t<decltype(std::declval<const Reducer&>().identity())>;

template <class Reducer, class T>
concept CompleteUserReducer = requires(const Reducer& reducer, UserState<Reducer>& state, const T& cell) {
  { reducer.add(state, cell) } -> std::same_as<void>;
  { reducer.merge(state, std::as_const(state)) } -> std::same_as<void>;
  reducer.finish(std::as_const(state));
};

BLOCKFOLD_BEGIN_USER_CALLS

/// A user's `identity`, `add`, `merge` and `finish`.
template <class Reducer>
struct UserReducer {
  using state_type = UserState<Reducer>;
  static constexpr bool commutative = is_commutative<Reducer>;
  static constexpr bool rounds = true;

  static_assert(std::is_trivially_copyable_v<state_type> && std::is_default_constructible_v<state_type>,
                "blockfold::reduce: a reducer's state must be trivially copyable and default-constructible");

  Reducer reducer;

  const Reducer& parameters() const { return reducer; }

  KOKKOS_FUNCTION state_type identity() const { return reducer.identity(); }
  KOKKOS_FUNCTION void merge(state_type& state, const state_type& later) const {
    reducer.merge(state, later);
  }

  template <class T>
  KOKKOS_FUNCTION void add(state_type& state, const T& cell, std::int64_t /*position*/) const {
    reducer.add(state, cell);
  }

  template <class Domain>
  KOKKOS_FUNCTION auto finish(const state_type& state, const Domain& /*box*/) const {
    return reducer.finish(state);
  }
};

BLOCKFOLD_END_USER_CALLS

}  // namespace blockfold::detail
