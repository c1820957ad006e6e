#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <blockfold/detail/support/parts.hpp>
#include <blockfold/reducer/builtin.hpp>
#include <blockfold/reducer/sum.hpp>

namespace blockfold {

/// Gives the product of the cells. It overflows or underflows only if the true product does. A product of
/// signed integers must fit in 64 bits, and one of unsigned integers wraps.
struct Prod {
  template <class>
  static constexpr bool accumulates_in = true;
};

namespace detail {

/// Keeps the exponent apart. Otherwise one share of the cells could overflow and another underflow, and their
/// product would be NaN. `Factor` is `Real`, or a complex number of them.
template <class Real, class Factor, class Result>
struct ScaledProduct {
  struct state_type {
    Factor factor;
    std::int64_t exponent;
  };
  static constexpr bool commutative = true;
  static constexpr bool rounds = true;

  KOKKOS_FUNCTION static state_type identity() { return {Factor(1), 0}; }

  template <class T>
  KOKKOS_FUNCTION static state_type of(const T& number) {
    if constexpr (is_complex<T>) {
      return moderate({number, 0});
    } else {
      return moderate({Numbers<T>::template read<Real>(number), 0});
    }
  }

  KOKKOS_FUNCTION static void merge(state_type& state, const state_type& other) {
    state = moderate({state.factor * other.factor, state.exponent + other.exponent});
  }

  template <class T>
  KOKKOS_FUNCTION static void add(state_type& state, const T& cell, std::int64_t /*position*/) {
    merge(state, of(cell));
  }

  /// The quotient.
  KOKKOS_FUNCTION static state_type reverse(const state_type& first, const state_type& rest) {
    return {first.factor / rest.factor, first.exponent - rest.exponent};
  }

  template <class Domain>
  KOKKOS_FUNCTION static Result finish(const state_type& state, const Domain& /*box*/) {
    const auto exponent =
        static_cast<int>(Kokkos::clamp<std::int64_t>(state.exponent, -4 * range, 4 * range));
    return to_result<Result>(scaled(state.factor, exponent));
  }

 private:
  static constexpr int range = std::numeric_limits<Real>::max_exponent;
  static constexpr Real upper = power_of_two<Real>(range / 3);
  static constexpr Real lower = 1 / upper;

  KOKKOS_FUNCTION static Factor scaled(const Factor& factor, int exponent) {
    if constexpr (is_complex<Factor>) {
      return {std::ldexp(factor.real(), exponent), std::ldexp(factor.imag(), exponent)};
    } else {
      return std::ldexp(factor, exponent);
    }
  }

  /// The same value, with a factor that can be multiplied by another such.
  KOKKOS_FUNCTION static state_type moderate(const state_type& state) {
    Real size = 0;
    if constexpr (is_complex<Factor>) {
      size = Kokkos::max(magnitude(state.factor.real()), magnitude(state.factor.imag()));
    } else {
      size = magnitude(state.factor);
    }
    if ((size >= lower && size <= upper) || size == 0 || !is_finite(size)) return state;
    int exponent = 0;
    std::frexp(size, &exponent);
    return {scaled(state.factor, -exponent), state.exponent + exponent};
  }
};

template <class T, class N = Numbers<typename RealPart<T>::type>>
using ScaledProductOf =
    std::conditional_t<is_complex<T>, ScaledProduct<typename N::real, Kokkos::complex<typename N::real>, T>,
                       ScaledProduct<typename N::real, typename N::real, typename N::real_result>>;

template <class N>
struct Builtin<Prod, N> : Totalling<typename N::sum, typename N::sum_result> {
  using Total = typename N::sum;

  KOKKOS_FUNCTION static Total identity() { return 1; }
  KOKKOS_FUNCTION static void merge(Total& total, Total later) { total = times(total, later); }
  KOKKOS_FUNCTION static void add(Total& total, const typename N::element& cell, std::int64_t /*position*/) {
    merge(total, N::template read<Total>(cell));
  }
};

template <class N>
  requires SignedInteger<typename N::sum>
struct Builtin<Prod, N> : IntegerProduct<N, typename N::sum> {};

template <class N>
  requires std::is_floating_point_v<typename N::sum>
struct Builtin<Prod, N> : ScaledProductOf<typename N::element, N> {};

}  // namespace detail
}  // namespace blockfold
