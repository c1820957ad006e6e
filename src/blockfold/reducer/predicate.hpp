#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/core/numeric_traits.hpp>
#include <blockfold/detail/support/invoke.hpp>
#include <blockfold/reducer/operators.hpp>

namespace blockfold {
namespace detail {

struct NoStart {};

/// The result if there are no cells. If `Applied`, it is also the leftmost operand when there are.
template <class T, bool Applied>
struct Start {
  static constexpr bool applied = Applied;
  T value;
};

/// A user's binary operation, with what the caller has said about it.
template <class Operation, bool Commutative, class Begin>
struct Predicate {
  Operation operation;
  Begin start;
};

template <class Operation>
auto as_predicate(const Operation& operation) {
  return Predicate<std::decay_t<Operation>, is_commutative<Operation> && !OnlyNumbersCommute<Operation>,
                   NoStart>{operation, {}};
}

template <class Operation, bool Commutative, class Begin>
auto as_predicate(const Predicate<Operation, Commutative, Begin>& predicate) {
  return predicate;
}

template <bool Applied, class Operation, bool Commutative, class Begin, class T>
auto with_start(const Predicate<Operation, Commutative, Begin>& predicate, const T& value) {
  static_assert(std::is_same_v<Begin, NoStart>,
                "blockfold::with_initial: a predicate takes one initial value or one identity, not two");
  return Predicate<Operation, Commutative, Start<T, Applied>>{predicate.operation, {value}};
}

template <class Operation, class T>
concept CombinesInPlace = requires(const Operation& operation, T& a, const T& b) { operation.inplace(a, b); };

/// The type that a predicate's running value has, or void if it cannot combine values of type `T`.
template <class Operation, class Begin, class T>
constexpr auto running_type() {
  if constexpr (requires {
                  requires Begin::applied && std::is_arithmetic_v<T> &&
                               std::is_arithmetic_v<decltype(Begin::value)>;
                }) {
    return running_type<Operation, NoStart, std::common_type_t<T, decltype(Begin::value)>>();
  } else if constexpr (CombinesInPlace<Operation, T>) {
    return std::type_identity<T>{};
  } else if constexpr (std::is_invocable_v<const Operation&, const T&, const T&>) {
    return std::remove_cvref<std::invoke_result_t<const Operation&, const T&, const T&>>{};
  } else if constexpr (requires {
                         requires CombinesInPlace<Operation, typename NumericTraits<T>::accumulator_type>;
                       }) {
    return std::type_identity<typename NumericTraits<T>::accumulator_type>{};
  } else {
    return std::type_identity<void>{};
  }
}

template <class Operation, class Begin, class T>
using RunningType = typename decltype(running_type<Operation, Begin, T>())::type;

template <class Operation, class Running, class T>
concept Combines = std::is_trivially_copyable_v<Running> && std::is_default_constructible_v<Running> &&
                   std::is_constructible_v<Running, const T&> &&
                   (CombinesInPlace<Operation, Running> ||
                    std::is_invocable_r_v<Running, const Operation&, const Running&, const Running&>) &&
                   // A comparison, or a count in the style of std::accumulate, would otherwise compile and
                   // truncate the cells.
                   (!(std::is_integral_v<Running> && std::is_floating_point_v<T>) || is_yielding<Operation>);

BLOCKFOLD_BEGIN_USER_CALLS

/// A predicate over runs of at least one cell, which need neither an identity nor a flag.
template <bool OnHost, class Operation, bool Commutative, class Running, class T>
struct PredicateRuns {
  using state_type = Running;
  static constexpr bool commutative = Commutative;

  Operation operation;

  KOKKOS_FORCEINLINE_FUNCTION static Running seed(const T& cell) { return static_cast<Running>(cell); }

  KOKKOS_FORCEINLINE_FUNCTION void merge(Running& running, const Running& later) const {
    if constexpr (CombinesInPlace<Operation, Running>) {
      operation.inplace(running, later);
    } else {
      running = static_cast<Running>(Invoke<OnHost>::call(operation, running, later));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(Running& running, const T& cell, std::int64_t /*position*/) const {
    merge(running, seed(cell));
  }
};

BLOCKFOLD_END_USER_CALLS

template <class Runs, class Begin>
struct PredicateReducer {
  using Running = typename Runs::state_type;
  struct state_type {
    Running value;
    bool present;
  };
  static constexpr bool commutative = Runs::commutative;
  static constexpr bool rounds = true;
  static constexpr bool needs_a_cell = std::is_same_v<Begin, NoStart>;

  Runs runs;
  Begin start;

  const auto& parameters() const
    requires(!needs_a_cell)
  {
    return start.value;
  }

  KOKKOS_FUNCTION static state_type identity() { return {Running{}, false}; }

  KOKKOS_FUNCTION void merge(state_type& state, const state_type& later) const {
    if (!state.present) {
      state = later;
    } else if (later.present) {
      runs.merge(state.value, later.value);
    }
  }

  template <class T>
  KOKKOS_FUNCTION void add(state_type& state, const T& cell, std::int64_t /*position*/) const {
    merge(state, {Runs::seed(cell), true});
  }

  template <class Domain>
  KOKKOS_FUNCTION Running finish(const state_type& state, const Domain& /*box*/) const {
    if constexpr (needs_a_cell) {
      return state.value;
    } else {
      auto result = static_cast<Running>(start.value);
      if (state.present && !Begin::applied) result = state.value;
      if (state.present && Begin::applied) runs.merge(result, state.value);
      return result;
    }
  }
};

}  // namespace detail

/// Returns the predicate `operation` with a promise that its operands may be swapped, which lets a call take
/// the cells in the order of their memory. A predicate is a function that combines two values into one.
template <class Operation>
auto commutative(const Operation& operation) {
  const auto predicate = detail::as_predicate(operation);
  return detail::Predicate<decltype(predicate.operation), true, decltype(predicate.start)>{
      predicate.operation, predicate.start};
}

/// Returns the predicate `operation` with the value `initial`, which is applied once, to the left of the
/// first cell.
template <class Operation, class T>
auto with_initial(const Operation& operation, const T& initial) {
  return detail::with_start<true>(detail::as_predicate(operation), initial);
}

/// Returns the predicate `operation` with its `identity`, which is the result if there are no cells.
template <class Operation, class T>
auto with_identity(const Operation& operation, const T& identity) {
  return detail::with_start<false>(detail::as_predicate(operation), identity);
}

}  // namespace blockfold
