#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>

#include <blockfold/core/error.hpp>
#include <blockfold/core/weighted_value.hpp>
#include <blockfold/detail/reducer/recipe.hpp>
#include <blockfold/reducer/builtin.hpp>

namespace blockfold {

/// Gives the norm (Σ |x|^p)^(1/p), for any positive `p`, as in `NormLp{3}`. It overflows or underflows only
/// if the true norm does.
struct NormLp {
  double p;
};

namespace detail {

template <class N>
struct PowerNorm {
  using Real = typename N::real;
  /// The sum is of w (|x| / `scale`)^p. The scale is the greatest finite magnitude so far or, if p is below
  /// 1, just 1: such a power is nearer to 1 than the value or the norm is.
  struct state_type {
    Real scale;
    Real sum;
    /// The sum of the terms that are not finite.
    Real special;
  };
  static constexpr bool commutative = true;
  static constexpr bool rounds = true;

  Real power;

  Real parameters() const { return power; }

  KOKKOS_FUNCTION static state_type identity() { return {0, 0, 0}; }

  KOKKOS_FUNCTION void merge(state_type& state, const state_type& other) const {
    state.special += other.special;
    if (other.scale == state.scale) {
      state.sum += other.sum;
    } else if (other.scale > state.scale) {
      state.sum = other.sum + state.sum * Kokkos::pow(state.scale / other.scale, power);
      state.scale = other.scale;
    } else if (other.scale > 0) {
      state.sum += other.sum * Kokkos::pow(other.scale / state.scale, power);
    }
  }

  KOKKOS_FUNCTION void add(state_type& state, const typename N::element& cell,
                           std::int64_t /*position*/) const {
    add_term(state, magnitude(N::template read<Real>(cell)), 1);
  }

  template <class Weight>
  KOKKOS_FUNCTION void add(state_type& state, const Weighted<typename N::element, Weight>& cell,
                           std::int64_t /*position*/) const {
    auto size = magnitude(N::template read<Real>(cell.value));
    auto weight = static_cast<Real>(cell.weight);
    // An extreme weight could overflow the sum, or make a term count whose power has underflowed.
    if (power >= 1 && is_finite(size) && is_finite(weight) && weight != 0 &&
        (magnitude(weight) > extreme || magnitude(weight) < 1 / extreme)) {
      size *= Kokkos::pow(magnitude(weight), 1 / power);
      weight = weight < 0 ? -1 : 1;
    }
    add_term(state, size, weight);
  }

  template <class Domain>
  KOKKOS_FUNCTION auto finish(const state_type& state, const Domain& /*domain*/) const {
    using Result = typename N::real_result;
    if (state.sum < 0 || state.special < 0) return quiet_nan<Result>();
    if (!is_finite(state.special)) return to_result<Result>(state.special);
    return to_result<Result>(state.scale * Kokkos::pow(state.sum, 1 / power));
  }

 private:
  static constexpr Real extreme = power_of_two<Real>(std::numeric_limits<Real>::max_exponent / 4);

  KOKKOS_FUNCTION void add_term(state_type& state, Real size, Real weight) const {
    if (!is_finite(size) || !is_finite(weight)) {
      state.special += size * weight;
    } else if (weight != 0 && size != 0) {
      merge(state,
            power < 1 ? state_type{1, weight * Kokkos::pow(size, power), 0} : state_type{size, weight, 0});
    }
  }
};

template <>
struct Recipe<NormLp> : RecipeFor<Takes::number, Weights::passed> {
  template <class T, class Binder>
  static auto bind(const NormLp& norm, const Binder& binder) {
    if (binder.checked && (is_nan(norm.p) || norm.p <= 0))
      fail("NormLp", "p must be positive, but is " + describe_number(norm.p));
    return PowerNorm<Numbers<UnweightedType<T>>>{norm.p};
  }
};

}  // namespace detail
}  // namespace blockfold
