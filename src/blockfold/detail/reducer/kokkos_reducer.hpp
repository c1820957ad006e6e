#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

namespace blockfold::detail {

template <class State>
concept HoldsValue = requires(State state) { state.val, state.loc; };

template <class State>
concept HoldsRange = requires(State state) { state.min_val, state.max_val; };

template <class State>
concept HoldsPositions = HoldsValue<State> || requires(State state) { state.min_loc, state.max_loc; };

template <class Reducer, class T>
concept KokkosReducerTakes = std::is_convertible_v<const T&, typename Reducer::value_type> ||
                             (std::is_arithmetic_v<T> && (HoldsValue<typename Reducer::value_type> ||
                                                          HoldsRange<typename Reducer::value_type>));

template <class Bound>
concept UsesPositions = requires { requires Bound::uses_positions; };

/// One of Kokkos's reducers. A cell is converted to its `value_type` and joined; for the `MinLoc` and
/// `MinMax` families a plain number fills the values, and the locations are its index on one axis, or else
/// its position in index order.
template <class Reducer, class T>
struct KokkosReducer {
  using state_type = std::remove_cv_t<typename Reducer::value_type>;
  static constexpr bool uses_positions =
      !std::is_convertible_v<const T&, state_type> && HoldsPositions<state_type>;
  /// Kokkos gives a tie to the left operand, so index order makes that the first cell.
  static constexpr bool commutative = !HoldsPositions<state_type>;
  static constexpr bool rounds = true;

  Reducer reducer;

  KOKKOS_FUNCTION state_type identity() const {
    state_type state;
    reducer.init(state);
    return state;
  }

  KOKKOS_FUNCTION void merge(state_type& state, const state_type& later) const { reducer.join(state, later); }

  KOKKOS_FUNCTION void add(state_type& state, const T& cell, [[maybe_unused]] std::int64_t position) const {
    state_type one{};
    if constexpr (std::is_convertible_v<const T&, state_type>) {
      one = static_cast<state_type>(cell);
    } else if constexpr (HoldsValue<state_type>) {
      one.val = static_cast<decltype(one.val)>(cell);
      one.loc = static_cast<decltype(one.loc)>(position);
    } else {
      one.min_val = one.max_val = static_cast<decltype(one.min_val)>(cell);
      if constexpr (uses_positions) one.min_loc = one.max_loc = static_cast<decltype(one.min_loc)>(position);
    }
    reducer.join(state, one);
  }

  template <class Domain>
  KOKKOS_FUNCTION state_type finish(state_type state, [[maybe_unused]] const Domain& box) const {
    if constexpr (uses_positions && Domain::rank == 1) {
      const auto to_index = [&](auto& location, auto nowhere) {
        if (location != nowhere) location += box.begin[0];
      };
      if constexpr (HoldsValue<state_type>) {
        to_index(state.loc, identity().loc);
      } else {
        to_index(state.min_loc, identity().min_loc);
        to_index(state.max_loc, identity().max_loc);
      }
    }
    if constexpr (requires { reducer.final(state); }) reducer.final(state);
    return state;
  }

  /// Also stores the result where the reducer was built to put it, as `parallel_reduce` would.
  template <class Execution>
  void publish(const Execution& execution, const state_type& result) const {
    const auto destination = reducer.view();
    if constexpr (Kokkos::SpaceAccessibility<Kokkos::HostSpace,
                                             typename decltype(destination)::memory_space>::accessible) {
      *destination.data() = result;
    } else {
      Kokkos::deep_copy(execution, destination, result);
      execution.fence("blockfold::reduce");
    }
  }
};

}  // namespace blockfold::detail
