#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <blockfold/core/weighted_value.hpp>
#include <blockfold/detail/reducer/moderate.hpp>
#include <blockfold/detail/support/scaled.hpp>
#include <blockfold/reducer/builtin.hpp>

namespace blockfold::detail {

/// What a cell adds to a `ScaledTotal`, in terms of its value x and its weight w.
enum class Summand : std::uint8_t {
  /// x
  value,
  /// w x
  product,
  /// w |x|
  product_magnitude,
  /// w x²
  weighted_square,
};

/// A sum that may be far outside the range of `Real`, as it can when its mean or its root is not. It adds in
/// `Real` for as long as the result shows that nothing was lost. Unless it is `Rescaled` afterwards, what
/// underflows is too small to be in the result.
template <class N, class Real, Summand Kind, bool Rescaled = false>
struct ScaledTotal {
  using state_type = Scaled<Real>;
  static constexpr bool commutative = true;
  static constexpr bool rounds = true;
  static constexpr Hazard hazard = Rescaled ? Hazard::overflow_and_underflow : Hazard::overflow;

  KOKKOS_FUNCTION static state_type identity() { return {}; }

  KOKKOS_FORCEINLINE_FUNCTION static void merge(state_type& total, const state_type& other) {
    const Real sum = total.factor + other.factor;
    if ((total.exponent | other.exponent) == 0 && is_finite(sum)) [[likely]] {
      total.factor = sum;
    } else {
      total = add_slowly(total, other);
    }
  }

  template <class Cell, class Position>
  KOKKOS_FORCEINLINE_FUNCTION static void add(state_type& total, const Cell& cell,
                                              const Position& /*position*/) {
    const Real sum = total.factor + term<Real>(cell);
    if ((promises_moderate<Position> && sizeof(Real) >= sizeof(double)) ||
        (total.exponent == 0 && (is_safe(sum) || (is_finite(sum) && is_zero(cell))))) [[likely]] {
      total.factor = sum;
    } else {
      total = add_slowly(total, cell);
    }
  }

  template <class Domain>
  KOKKOS_FUNCTION static state_type finish(const state_type& total, const Domain& /*domain*/) {
    return total;
  }

  /// In `Real`, or as a `Scaled`.
  template <class Number, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static Number term(const Cell& cell) {
    if constexpr (Kind == Summand::value) {
      return Number{N::template read<Real>(cell)};
    } else {
      const auto value = N::template read<Real>(cell.value);
      const Number x{Kind == Summand::product ? value : magnitude(value)};
      // In this order a square loses nothing to underflow that the weight would bring back.
      const Number product = as_rounded(x * Number{static_cast<Real>(cell.weight)});
      return Kind == Summand::weighted_square ? product * x : product;
    }
  }

  /// Whether a sum of terms in `Real` is known to be right. One that is finite also is if they are all zero.
  KOKKOS_FORCEINLINE_FUNCTION static bool is_safe(Real sum) {
    return Rescaled ? state_type::is_safe(sum) : is_finite(sum);
  }

  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static bool is_zero([[maybe_unused]] const Cell& cell) {
    if constexpr (Rescaled) {
      return static_cast<bool>(static_cast<int>(N::read(cell.value) == 0) |
                               static_cast<int>(cell.weight == 0));
    } else {
      return false;
    }
  }

 private:
  __attribute__((noinline, cold)) KOKKOS_FUNCTION static state_type add_slowly(state_type total,
                                                                               state_type term) {
    return (total + term).simplified();
  }

  template <class Cell>
  __attribute__((noinline, cold)) KOKKOS_FUNCTION static state_type add_slowly(state_type total, Cell cell) {
    return is_nan(total.factor) ? total : add_slowly(total, term<state_type>(cell));
  }
};

}  // namespace blockfold::detail
