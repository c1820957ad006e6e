#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/detail/reducer/spread.hpp>
#include <blockfold/detail/support/parts.hpp>
#include <blockfold/detail/support/scaled.hpp>

// What a plain covariance and correlation are made from. It follows the variances, with two variables.

namespace blockfold::detail {

/// The sums of two variables about a pivot each, and the sum of the products of their deviations.
template <class Real>
struct Comoments {
  Pivoted<Real, Real> x;
  Pivoted<Real, Real> y;
  Real products;

  KOKKOS_FORCEINLINE_FUNCTION static Comoments of_cell(Real x_pivot, Real dx, Real y_pivot, Real dy,
                                                       Real weight) {
    return {{x_pivot, weight * dx, weight * dx * dx, weight},
            {y_pivot, weight * dy, weight * dy * dy, weight},
            weight * dx * dy};
  }

  /// The sum of the products of the deviations from the means.
  KOKKOS_FUNCTION Real about_means() const { return products - x.deviations * (y.deviations / x.count); }

  KOKKOS_FORCEINLINE_FUNCTION void move_pivots(const Real& to_x, const Real& to_y) {
    products = products + as_rounded(x.pivot - as_rounded(to_x)) * y.deviations;
    x.move_pivot(to_x);
    products = products + as_rounded(y.pivot - as_rounded(to_y)) * x.deviations;
    y.move_pivot(to_y);
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge(Comoments other) {
    if (x.count == Real{}) {
      x.pivot = other.x.pivot;
      y.pivot = other.y.pivot;
    } else if (!(other.x.count == Real{})) {
      // From the heavier side, or the pivot of a light outlier would cancel the other's digits.
      const bool heavier = x.count >= other.x.count;
      const Real share = (heavier ? other.x.count : x.count) / (x.count + other.x.count);
      const Real to_x = between(x.pivot, other.x.pivot, heavier, share);
      const Real to_y = between(y.pivot, other.y.pivot, heavier, share);
      move_pivots(to_x, to_y);
      other.move_pivots(to_x, to_y);
    }
    add(x, other.x);
    add(y, other.y);
    products = products + other.products;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Real between(Real a, Real b, bool from_a, Real share) {
    return from_a ? a + (b - a) * share : b + (a - b) * share;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add(Pivoted<Real, Real>& sums, const Pivoted<Real, Real>& more) {
    sums = {sums.pivot, sums.deviations + more.deviations, sums.squares + more.squares,
            sums.count + more.count};
  }
};

/// The arithmetic types for cells of two numbers, which may have a weight.
template <class Cell>
struct PairNumbers {
  using X = Numbers<PartType<UnweightedType<Cell>, 0>>;
  using Y = Numbers<PartType<UnweightedType<Cell>, 1>>;
  using Result = std::common_type_t<typename X::real_result, typename Y::real_result>;

  KOKKOS_FORCEINLINE_FUNCTION static auto weight([[maybe_unused]] const Cell& cell) {
    if constexpr (is_weighted<Cell>) {
      return cell.weight;
    } else {
      return 1.0;
    }
  }

  template <int I>
  KOKKOS_FORCEINLINE_FUNCTION static auto part(const Cell& cell) {
    if constexpr (is_weighted<Cell>) {
      return part_of<I>(cell.value);
    } else {
      return part_of<I>(cell);
    }
  }
};

/// A reducer whose result is the `Comoments` of its cells, in `Scaled` numbers. It works in `Real` for as
/// long as the sums show that nothing was lost.
template <class Cell>
struct JointSpread {
  using Pair = PairNumbers<Cell>;
  using Real = std::common_type_t<typename Pair::X::real, typename Pair::Y::real,
                                  decltype(Pair::weight(std::declval<Cell>()))>;
  using Number = Scaled<Real>;
  using Sums = Comoments<Real>;
  using Wide = Comoments<Number>;
  struct state_type {
    Sums sums;
    /// Those of each variable's deviations and squares, of the products, and of the weight.
    int exponents[6];
    bool scaled;
  };
  static constexpr bool commutative = true;
  static constexpr bool rounds = true;

  KOKKOS_FUNCTION static state_type identity() { return {}; }

  template <int I>
  KOKKOS_FORCEINLINE_FUNCTION static Real value(const Cell& cell) {
    return NumbersOf<I>::template read<Real>(Pair::template part<I>(cell));
  }

  template <int I>
  KOKKOS_FORCEINLINE_FUNCTION static Real deviation(const Cell& cell, Real pivot) {
    return Spread<NumbersOf<I>, Real, Real>::deviation(Pair::template part<I>(cell), pivot);
  }

  KOKKOS_FUNCTION static void add(state_type& state, const Cell& cell, std::int64_t /*position*/) {
    const Real x = value<0>(cell);
    const Real y = value<1>(cell);
    const Real weight = Pair::weight(cell);
    if (!is_finite(x) || !is_finite(y) || !is_finite(weight)) [[unlikely]] {
      state = undefined();
      return;
    }
    const Real dx = WideIntegers<typename Pair::X> ? deviation<0>(cell, x) : 0;
    const Real dy = WideIntegers<typename Pair::Y> ? deviation<1>(cell, y) : 0;
    const Sums sums = Sums::of_cell(x, dx, y, dy, weight);
    if (is_safe(sums.x, dx == 0) && is_safe(sums.y, dy == 0)) [[likely]] {
      merge(state, {sums, {}, false});
    } else {
      state = merge_slowly(state, narrowed(Wide::of_cell({x}, {dx}, {y}, {dy}, {weight})));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void merge(state_type& state, const state_type& other) {
    Sums next = state.sums;
    next.merge(other.sums);
    if (!state.scaled && !other.scaled && is_safe(next.x, is_constant(state.sums.x, other.sums.x)) &&
        is_safe(next.y, is_constant(state.sums.y, other.sums.y))) [[likely]] {
      state.sums = next;
    } else {
      state = merge_slowly(state, other);
    }
  }

  /// Whether a variable's sums are known to be right. Squares that are in range keep the products in range.
  KOKKOS_FORCEINLINE_FUNCTION static bool is_safe(const Pivoted<Real, Real>& sums, bool constant) {
    return is_finite(sums.count) && (Number::is_safe(sums.squares) || constant);
  }

  template <class Domain>
  KOKKOS_FUNCTION static Wide finish(const state_type& state, const Domain& /*domain*/) {
    return widened(state);
  }

 private:
  template <int I>
  using NumbersOf = std::conditional_t<I == 0, typename Pair::X, typename Pair::Y>;

  KOKKOS_FORCEINLINE_FUNCTION static bool is_constant(const Pivoted<Real, Real>& a,
                                                      const Pivoted<Real, Real>& b) {
    return a.squares == 0 && b.squares == 0 && (a.pivot == b.pivot || a.count == 0 || b.count == 0);
  }

  /// After a value that is not finite.
  KOKKOS_FUNCTION static state_type undefined() { return {{{}, {}, quiet_nan<Real>()}, {}, true}; }

  KOKKOS_FUNCTION static Wide widened(const state_type& state) {
    const auto& [x, y, products] = state.sums;
    const int* const exponents = state.exponents;
    const Number weight{x.count, exponents[5]};
    return {{{x.pivot}, {x.deviations, exponents[0]}, {x.squares, exponents[1]}, weight},
            {{y.pivot}, {y.deviations, exponents[2]}, {y.squares, exponents[3]}, weight},
            {products, exponents[4]}};
  }

  __attribute__((noinline, cold)) KOKKOS_FUNCTION static state_type narrowed(Wide all) {
    // With the pivots as they will be kept.
    const Real x = all.x.pivot.value();
    const Real y = all.y.pivot.value();
    if (!is_finite(x) || !is_finite(y)) return undefined();
    all.move_pivots({x}, {y});
    Number parts[] = {all.x.deviations, all.x.squares, all.y.deviations,
                      all.y.squares,    all.products,  all.x.count};
    state_type state{};
    for (int part = 0; part < 6; ++part) {
      parts[part] = parts[part].simplified();
      state.exponents[part] = parts[part].exponent;
      state.scaled = state.scaled || parts[part].exponent != 0;
    }
    state.sums = {{x, parts[0].factor, parts[1].factor, parts[5].factor},
                  {y, parts[2].factor, parts[3].factor, parts[5].factor},
                  parts[4].factor};
    return state;
  }

  __attribute__((noinline, cold)) KOKKOS_FUNCTION static state_type merge_slowly(state_type state,
                                                                                 state_type other) {
    if (is_nan(state.sums.products) || is_nan(other.sums.products)) return undefined();
    Wide all = widened(state);
    all.merge(widened(other));
    return narrowed(all);
  }
};

}  // namespace blockfold::detail
