#pragma once

#include <cstdint>
#include <type_traits>

#include <blockfold/reducer/builtin.hpp>

namespace blockfold {

/// The arithmetic mean; a `double` for integers.
struct Mean {
  template <class T>
  static constexpr bool accumulates_in = std::is_floating_point_v<T>;
};

/// The population variance, or with `Variance{.sample = true}` the sample variance.
struct Variance {
  template <class T>
  static constexpr bool accumulates_in = std::is_floating_point_v<T>;

  bool sample = false;
};

namespace detail {

template <class N>
struct Builtin<Mean, N> {
  using Real = typename N::real;
  struct state_type {
    Real sum;
    std::int64_t count;
  };
  static constexpr bool commutative = true;
  static constexpr bool rounds = true;

  KOKKOS_FUNCTION static state_type identity() { return {0, 0}; }

  KOKKOS_FUNCTION static void merge(state_type& state, const state_type& other) {
    state.sum += other.sum;
    state.count += other.count;
  }

  KOKKOS_FUNCTION static void add(state_type& state, const typename N::element& cell,
                                  std::int64_t /*position*/) {
    merge(state, {N::template read<Real>(cell), 1});
  }

  template <class Domain>
  KOKKOS_FUNCTION static auto finish(const state_type& state, const Domain& /*box*/) {
    return to_result<typename N::real_result>(state.count == 0 ? quiet_nan<Real>()
                                                               : state.sum / static_cast<Real>(state.count));
  }
};

/// Sums deviations from a pivot, and their squares. Any pivot gives the same variance in exact arithmetic;
/// one near the mean avoids cancellation. Unlike a running mean, a pivot that is rounded costs no accuracy.
template <class Real, class Amount>
struct Pivoted {
  struct state_type {
    Real pivot;
    Real deviations;
    Real squares;
    /// Or the total weight.
    Amount count;
  };
  static constexpr bool commutative = true;
  static constexpr bool rounds = true;

  KOKKOS_FUNCTION static state_type identity() { return {0, 0, 0, 0}; }

  KOKKOS_FUNCTION static void merge(state_type& state, state_type other) {
    if (state.count != 0 && other.count != 0) {
      // From the heavier side, or the pivot of a light outlier would cancel the other's digits.
      const state_type& heavy = state.count >= other.count ? state : other;
      const state_type& light = state.count >= other.count ? other : state;
      const Real share = static_cast<Real>(light.count) / static_cast<Real>(state.count + other.count);
      const Real pivot = heavy.pivot + (light.pivot - heavy.pivot) * share;
      move_pivot(state, pivot);
      move_pivot(other, pivot);
    }
    state = {other.count != 0 ? other.pivot : state.pivot, state.deviations + other.deviations,
             state.squares + other.squares, state.count + other.count};
  }

  template <class Result>
  KOKKOS_FUNCTION static Result variance(const state_type& state, Amount divisor) {
    if (divisor <= 0 || !is_finite(state.deviations)) return quiet_nan<Result>();
    if (!is_finite(state.squares)) return infinity<Result>();
    const Real spread =
        state.squares - state.deviations * (state.deviations / static_cast<Real>(state.count));
    return static_cast<Result>(spread > 0 ? spread / static_cast<Real>(divisor) : 0);
  }

  KOKKOS_FUNCTION static Real mean(const state_type& state) {
    return state.pivot + state.deviations / static_cast<Real>(state.count);
  }

  KOKKOS_FUNCTION static void move_pivot(state_type& state, Real pivot) {
    const Real shift = as_rounded(state.pivot - as_rounded(pivot));
    const Real moved = state.deviations + static_cast<Real>(state.count) * shift;
    state = {pivot, moved, state.squares + shift * (state.deviations + moved), state.count};
  }
};

template <class N>
struct Builtin<Variance, N> : Pivoted<typename N::real, std::int64_t> {
  using Real = typename N::real;
  using Base = Pivoted<Real, std::int64_t>;
  using typename Base::state_type;

  Variance options;

  KOKKOS_FUNCTION static void add(state_type& state, const typename N::element& cell,
                                  std::int64_t /*position*/) {
    const auto value = N::template read<Real>(cell);
    // Moving the pivot each time the count doubles keeps it near the mean, with no division for most cells.
    if ((state.count & (state.count - 1)) == 0)
      Base::move_pivot(state, state.count == 0 ? value : Base::mean(state));
    Real deviation = as_rounded(value - state.pivot);
    if constexpr (std::is_integral_v<typename N::value> && sizeof(typename N::value) == 8) {
      // `value` has lost the low bits, so take the two halves in turn.
      const auto low = N::read(cell) % (std::int64_t{1} << 32);
      deviation = as_rounded(as_rounded(static_cast<Real>(N::read(cell) - low) - state.pivot) +
                             static_cast<Real>(low));
    }
    state.deviations += deviation;
    state.squares += deviation * deviation;
    ++state.count;
  }

  template <class Domain>
  KOKKOS_FUNCTION auto finish(const state_type& state, const Domain& /*box*/) const {
    return Base::template variance<typename N::real_result>(state, state.count - (options.sample ? 1 : 0));
  }
};

}  // namespace detail
}  // namespace blockfold
