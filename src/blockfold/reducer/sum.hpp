#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <blockfold/reducer/builtin.hpp>

namespace blockfold {

/// The sum. Integers sum in 64 bits, and wrap.
struct Sum {
  template <class>
  static constexpr bool accumulates_in = true;
};

/// The product. It overflows or underflows only if the true one does. Integers multiply in 64 bits, and wrap.
struct Prod {
  template <class>
  static constexpr bool accumulates_in = true;
};

/// The number of cells that no mask rejects, whatever their type.
struct Count {};

namespace detail {

/// The rest of a reducer whose state is one running total.
template <class Total, class Result>
struct Totalling {
  using state_type = Total;
  static constexpr bool commutative = true;
  static constexpr bool rounds = std::is_floating_point_v<Total>;

  KOKKOS_FUNCTION static Total identity() { return 0; }
  KOKKOS_FUNCTION static void merge(Total& total, Total later) { total = plus(total, later); }

  template <class Domain>
  KOKKOS_FUNCTION static Result finish(Total total, const Domain& /*box*/) {
    return to_result<Result>(total);
  }
};

template <class N>
struct Builtin<Sum, N> : Totalling<typename N::sum, typename N::sum_result> {
  KOKKOS_FUNCTION static void add(typename N::sum& total, const typename N::element& cell,
                                  std::int64_t /*position*/) {
    total = plus(total, N::template read<typename N::sum>(cell));
  }
};

template <class N>
struct Builtin<Prod, N> : Totalling<typename N::sum, typename N::sum_result> {
  using Total = typename N::sum;

  KOKKOS_FUNCTION static Total identity() { return 1; }
  KOKKOS_FUNCTION static void merge(Total& total, Total later) { total = times(total, later); }
  KOKKOS_FUNCTION static void add(Total& total, const typename N::element& cell, std::int64_t /*position*/) {
    merge(total, N::template read<Total>(cell));
  }
};

/// Keeps the exponent apart. Otherwise one share of the cells could overflow and another underflow, and their
/// product would be NaN.
template <class N>
  requires std::is_floating_point_v<typename N::sum>
struct Builtin<Prod, N> {
  using Real = typename N::sum;
  struct state_type {
    Real factor;
    std::int64_t exponent;
  };
  static constexpr bool commutative = true;
  static constexpr bool rounds = true;

  KOKKOS_FUNCTION static state_type identity() { return {1, 0}; }

  KOKKOS_FUNCTION static void merge(state_type& state, const state_type& other) {
    state = moderate({state.factor * other.factor, state.exponent + other.exponent});
  }

  KOKKOS_FUNCTION static void add(state_type& state, const typename N::element& cell,
                                  std::int64_t /*position*/) {
    merge(state, moderate({N::template read<Real>(cell), 0}));
  }

  template <class Domain>
  KOKKOS_FUNCTION static auto finish(const state_type& state, const Domain& /*box*/) {
    const auto exponent =
        static_cast<int>(Kokkos::clamp<std::int64_t>(state.exponent, -4 * range, 4 * range));
    return to_result<typename N::sum_result>(std::ldexp(state.factor, exponent));
  }

 private:
  static constexpr int range = std::numeric_limits<Real>::max_exponent;
  static constexpr Real upper = power_of_two<Real>(range / 3);
  static constexpr Real lower = 1 / upper;

  /// The same value, with a factor that can be multiplied by another such.
  KOKKOS_FUNCTION static state_type moderate(const state_type& state) {
    const Real size = magnitude(state.factor);
    if ((size >= lower && size <= upper) || size == 0 || !is_finite(size)) return state;
    int exponent = 0;
    const Real factor = std::frexp(state.factor, &exponent);
    return {factor, state.exponent + exponent};
  }
};

struct Counting : Totalling<std::int64_t, std::int64_t> {
  template <class T>
  KOKKOS_FUNCTION static void add(std::int64_t& count, const T& /*cell*/, std::int64_t /*position*/) {
    ++count;
  }
};

}  // namespace detail
}  // namespace blockfold
