#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/detail/reducer/integers.hpp>
#include <blockfold/detail/support/scaled.hpp>
#include <blockfold/reducer/builtin.hpp>

// What the variances share, with and without weights.

namespace blockfold::detail {

/// Sums deviations from a pivot, and their squares. Any pivot gives the same variance in exact arithmetic;
/// one near the mean avoids cancellation. Unlike a running mean, a pivot that is rounded costs no accuracy.
template <class Real, class Amount>
struct Pivoted {
  Real pivot;
  Real deviations;
  Real squares;
  /// The number of cells, or their total weight.
  Amount count;

  KOKKOS_FUNCTION Real mean() const { return pivot + deviations / static_cast<Real>(count); }

  /// The sum of the squared deviations from the mean.
  KOKKOS_FUNCTION Real about_mean() const {
    return squares - deviations * (deviations / static_cast<Real>(count));
  }

  KOKKOS_FUNCTION void move_pivot(const Real& to) {
    const Real shift = as_rounded(pivot - as_rounded(to));
    const Real moved = deviations + static_cast<Real>(count) * shift;
    *this = {to, moved, squares + shift * (deviations + moved), count};
  }

  KOKKOS_FUNCTION void merge(Pivoted other) {
    const bool has_cells = !(other.count == Amount{});
    if (has_cells && !(count == Amount{})) {
      // From the heavier side, or the pivot of a light outlier would cancel the other's digits.
      const Pivoted& heavy = count >= other.count ? *this : other;
      const Pivoted& light = count >= other.count ? other : *this;
      const Real share = static_cast<Real>(light.count) / static_cast<Real>(count + other.count);
      const Real common = heavy.pivot + (light.pivot - heavy.pivot) * share;
      move_pivot(common);
      other.move_pivot(common);
    }
    *this = {has_cells ? other.pivot : pivot, deviations + other.deviations, squares + other.squares,
             count + other.count};
  }
};

/// The base of the reducers of a variance. It works in `Real` for as long as the results show that nothing
/// was lost, and otherwise in `Scaled` numbers. `Amount` is a count, or a total of weights.
template <class N, class Real, class Amount>
struct Spread {
  using Sums = Pivoted<Real, Amount>;
  using Exponent = std::conditional_t<(sizeof(Real) > sizeof(double)), int, std::int16_t>;
  struct state_type {
    Sums sums;
    /// Those of the deviations, the squares and a total of weights. The pivot lies among the cells.
    Exponent exponents[3];
    bool scaled;

    KOKKOS_FORCEINLINE_FUNCTION bool is_plain() const { return !scaled; }
  };
  static constexpr bool commutative = true;
  static constexpr bool rounds = true;

  KOKKOS_FUNCTION static state_type identity() { return {}; }

  KOKKOS_FUNCTION static void merge(state_type& state, const state_type& other) {
    Sums next = state.sums;
    next.merge(other.sums);
    const bool unmoved =
        state.sums.pivot == other.sums.pivot || state.sums.count == 0 || other.sums.count == 0;
    if (state.is_plain() && other.is_plain() && is_safe(next, unmoved)) [[likely]] {
      state.sums = next;
    } else {
      state = merge_slowly(state, widened(other), other.sums.count);
    }
  }

  /// Whether sums that were formed in `Real` are known to be right. Only a division by small weights can
  /// bring back what underflowed, and nothing did if the deviations that were added are all `zero`.
  KOKKOS_FORCEINLINE_FUNCTION static bool is_safe(const Sums& sums, [[maybe_unused]] bool zero) {
    if constexpr (weighted) {
      return is_finite(sums.count) && (Number::is_safe(sums.squares) || (zero && is_finite(sums.squares)));
    } else {
      return is_finite(sums.squares);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Real deviation(const typename N::element& cell, Real pivot) {
    if constexpr (WideIntegers<N>) {
      // The whole would lose its low bits, so take the two halves in turn.
      const auto low = N::read(cell) % (std::int64_t{1} << 32);
      return as_rounded(as_rounded(static_cast<Real>(N::read(cell) - low) - pivot) + static_cast<Real>(low));
    } else {
      return as_rounded(N::template read<Real>(cell) - pivot);
    }
  }

  __attribute__((noinline, cold)) KOKKOS_FUNCTION static state_type add_slowly(state_type state,
                                                                               typename N::element cell,
                                                                               Amount amount) {
    const auto value = N::template read<Real>(cell);
    const Number weight{static_cast<Real>(amount)};
    const Number rest{is_finite(value) && is_finite(weight.factor) ? deviation(cell, value)
                                                                   : quiet_nan<Real>()};
    return merge_slowly(state, {{value}, weight * rest, weight * rest * rest, weight}, amount);
  }

  /// `divisor` has the exponent of the state's count.
  KOKKOS_FUNCTION static auto variance(const state_type& state, Amount divisor) {
    using Result = typename N::real_result;
    if (!(divisor > 0) || !is_finite(state.sums.deviations)) return quiet_nan<Result>();
    const Number spread = state.is_plain() ? Number{state.sums.about_mean()} : widened(state).about_mean();
    return static_cast<Result>(
        spread.factor > 0 ? ratio(spread, {static_cast<Real>(divisor), state.exponents[2]}) : 0);
  }

 private:
  using Number = Scaled<Real>;
  using Wide = Pivoted<Number, Number>;
  static constexpr bool weighted = !std::is_integral_v<Amount>;

  KOKKOS_FUNCTION static Wide widened(const state_type& state) {
    return {{state.sums.pivot},
            {state.sums.deviations, state.exponents[0]},
            {state.sums.squares, state.exponents[1]},
            {static_cast<Real>(state.sums.count), state.exponents[2]}};
  }

  __attribute__((noinline, cold)) KOKKOS_FUNCTION static state_type merge_slowly(
      state_type state, Wide other, [[maybe_unused]] Amount count) {
    if (is_nan(state.sums.deviations)) return state;
    Wide all = widened(state);
    all.merge(other);
    // With the pivot as it will be kept.
    const Real pivot = all.pivot.value();
    if (is_finite(pivot)) all.move_pivot({pivot});
    const Number parts[] = {all.deviations.simplified(), all.squares.simplified(),
                            weighted ? all.count.simplified() : Number{}};
    state = {{pivot, is_finite(pivot) ? parts[0].factor : quiet_nan<Real>(), parts[1].factor,
              weighted ? static_cast<Amount>(parts[2].factor) : state.sums.count + count},
             {},
             false};
    for (int part = 0; part < 3; ++part) {
      state.exponents[part] = static_cast<Exponent>(parts[part].exponent);
      state.scaled = state.scaled || parts[part].exponent != 0;
    }
    return state;
  }
};

}  // namespace blockfold::detail
