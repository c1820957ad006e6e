#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include <blockfold/reducer/builtin.hpp>
#include <blockfold/reducer/extrema.hpp>
#include <blockfold/reducer/sum.hpp>

namespace blockfold {

/// Gives the sum of the cells' magnitudes. For integer cells the result is a `std::uint64_t`.
struct NormL1 {
  template <class>
  static constexpr bool accumulates_in = true;
};

/// Gives the square root of the sum of the squares. It overflows or underflows only if the true norm does.
struct NormL2 {
  template <class T>
  static constexpr bool accumulates_in = std::is_floating_point_v<T>;
};

/// Gives the square root of the mean of the squares. It overflows or underflows only if the true result does.
struct Rms {
  template <class T>
  static constexpr bool accumulates_in = std::is_floating_point_v<T>;
};

/// Gives the greatest magnitude. For integer cells the result is unsigned.
struct NormLinf {};

/// Another name for `NormLinf`.
using MaxAbs = NormLinf;

namespace detail {

template <class T>
using Magnitude = decltype(magnitude(std::declval<T>()));

template <class N>
using MagnitudeSum = std::conditional_t<N::named, typename N::sum, Magnitude<typename N::sum>>;

template <class N>
struct Builtin<NormL1, N>
    : Totalling<MagnitudeSum<N>, std::conditional_t<std::is_integral_v<typename N::sum>, MagnitudeSum<N>,
                                                    typename N::sum_result>> {
  KOKKOS_FUNCTION static void add(MagnitudeSum<N>& total, const typename N::element& cell,
                                  std::int64_t /*position*/) {
    total = plus(total, static_cast<MagnitudeSum<N>>(magnitude(N::read(cell))));
  }
};

template <class N>
  requires SignedInteger<typename N::sum>
struct Builtin<NormL1, N> : IntegerTotal<N, MagnitudeSum<N>, true> {};

template <class N>
struct Builtin<NormLinf, N> : Extremum<N, End::greatest, Magnitude<typename N::value>> {
  using Order = Ranking<Magnitude<typename N::value>, End::greatest>;

  KOKKOS_FUNCTION static typename Order::key_type identity() { return Order::key(0); }
  KOKKOS_FUNCTION static void add(typename Order::key_type& best, const typename N::element& cell,
                                  std::int64_t /*position*/) {
    Builtin::merge(best, Order::key(magnitude(N::read(cell))));
  }
};

/// Blue's method: values whose squares would leave the range of `Real` are scaled, and summed apart from the
/// rest. Scaling goes through ldexp, because -ffast-math would merge two multiplications into one that
/// overflows.
template <class N, bool Averaged>
struct RootOfSquares {
  using Real = typename N::real;
  struct state_type {
    Real small;
    Real medium;
    Real large;
    std::int64_t count;
  };
  static constexpr bool commutative = true;
  static constexpr bool rounds = true;

  static constexpr int range = std::numeric_limits<Real>::max_exponent;
  /// Magnitudes from 2^-limit to 2^limit are medium, which leaves room to sum 2^64 squares (2^48 in `float`).
  static constexpr int limit = (range - (range > 128 ? 64 : 48)) / 2;
  static constexpr int shift = range - limit;
  static constexpr Real upper = power_of_two<Real>(limit);
  static constexpr Real lower = power_of_two<Real>(-limit);
  static constexpr bool all_medium = std::numeric_limits<typename N::value>::max_exponent * 2 < limit &&
                                     std::numeric_limits<typename N::value>::digits < limit;

  KOKKOS_FUNCTION static state_type identity() { return {0, 0, 0, 0}; }

  KOKKOS_FUNCTION static void add(state_type& state, const typename N::element& cell,
                                  std::int64_t /*position*/) {
    const Real size = magnitude(N::template read<Real>(cell));
    if (!all_medium && size > upper) {
      state.large += square(std::ldexp(size, -shift));
    } else if (!all_medium && size < lower && size > 0) {
      state.small += square(std::ldexp(size, shift));
    } else {
      state.medium += square(size);
    }
    if constexpr (Averaged) ++state.count;
  }

  KOKKOS_FUNCTION static void merge(state_type& state, const state_type& other) {
    state.small += other.small;
    state.medium += other.medium;
    state.large += other.large;
    if constexpr (Averaged) state.count += other.count;
  }

  template <class Domain>
  KOKKOS_FUNCTION static auto finish(const state_type& state, const Domain& /*box*/) {
    using Result = typename N::real_result;
    if (is_nan(state.medium) || (Averaged && state.count == 0)) return quiet_nan<Result>();
    Real squares = state.small;
    int scale = -shift;
    if (state.large > 0) {
      squares = state.large + std::ldexp(state.medium, -2 * shift);
      scale = shift;
    } else if (state.medium > 0) {
      squares = state.medium + std::ldexp(state.small, -2 * shift);
      scale = 0;
    }
    if constexpr (Averaged) squares /= static_cast<Real>(state.count);
    return static_cast<Result>(std::ldexp(Kokkos::sqrt(squares), scale));
  }

 private:
  KOKKOS_FUNCTION static Real square(Real value) { return value * value; }
};

template <class N>
struct Builtin<NormL2, N> : RootOfSquares<N, false> {};

template <class N>
struct Builtin<Rms, N> : RootOfSquares<N, true> {};

}  // namespace detail
}  // namespace blockfold
