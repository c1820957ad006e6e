#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <limits>
#include <type_traits>

#include <blockfold/detail/support/floating.hpp>

namespace blockfold::detail {

/// `factor` × 2^`exponent`: a number with the precision of `Real` that neither overflows nor underflows. Its
/// arithmetic is slow, so a reducer works on the factor alone for as long as the exponent is zero. Scaling
/// goes through ldexp, because -ffast-math would merge two multiplications into one that overflows.
template <class Real>
struct Scaled {
  Real factor = 0;
  int exponent = 0;

  static constexpr int range = std::numeric_limits<Real>::max_exponent;
  /// Beside a total of this size, whatever its terms lost to underflow is far less than its rounding.
  static constexpr Real least_safe = power_of_two<Real>(range / 8 - range);

  /// Whether a total of products that was formed in `Real` is known to be right.
  KOKKOS_FORCEINLINE_FUNCTION static bool is_safe(Real total) {
    if constexpr (Ieee<Real>) {
      using Bits = std::make_unsigned_t<typename Encoding<Real>::type>;
      const auto least = static_cast<Bits>(bits_of(Real{least_safe}));
      return static_cast<Bits>(bits_of(total) & Encoding<Real>::magnitude) - least <
             Encoding<Real>::infinity - least;
    } else {
      return is_finite(total) && magnitude(total) >= least_safe;
    }
  }

  /// Rounded to the range of `Real`.
  KOKKOS_FUNCTION Real value() const { return exponent == 0 ? factor : std::ldexp(factor, exponent); }

  /// With a factor from 1/2 up to 1 in magnitude, or else with no exponent.
  KOKKOS_FUNCTION Scaled normalised() const {
    if (factor == 0 || !is_finite(factor)) return {factor, 0};
    int more = 0;
    const Real fraction = std::frexp(factor, &more);
    return {fraction, exponent + more};
  }

  /// With no exponent if that is safe.
  KOKKOS_FUNCTION Scaled simplified() const {
    const Scaled number = normalised();
    return magnitude(number.exponent) < range - range / 8 ? Scaled{number.value(), 0} : number;
  }

  KOKKOS_FUNCTION Scaled root() const {
    const Scaled number = normalised();
    const int odd = number.exponent & 1;
    return {Kokkos::sqrt(std::ldexp(number.factor, odd)), (number.exponent - odd) / 2};
  }

  KOKKOS_FUNCTION friend Scaled operator-(const Scaled& a) { return {-a.factor, a.exponent}; }
  KOKKOS_FUNCTION friend Scaled operator-(const Scaled& a, const Scaled& b) { return a + -b; }

  __attribute__((noinline)) KOKKOS_FUNCTION friend Scaled operator+(Scaled a, Scaled b) {
    a = a.normalised();
    b = b.normalised();
    const int common = b.factor == 0 || (a.factor != 0 && a.exponent > b.exponent) ? a.exponent : b.exponent;
    return {std::ldexp(a.factor, a.exponent - common) + std::ldexp(b.factor, b.exponent - common), common};
  }

  __attribute__((noinline)) KOKKOS_FUNCTION friend Scaled operator*(Scaled a, Scaled b) {
    a = a.normalised();
    b = b.normalised();
    return {a.factor * b.factor, a.exponent + b.exponent};
  }

  __attribute__((noinline)) KOKKOS_FUNCTION friend Scaled operator/(Scaled a, Scaled b) {
    a = a.normalised();
    b = b.normalised();
    return {a.factor / b.factor, a.exponent - b.exponent};
  }

  KOKKOS_FUNCTION friend bool operator==(const Scaled& a, const Scaled& b) { return (a - b).factor == 0; }
  KOKKOS_FUNCTION friend bool operator>=(const Scaled& a, const Scaled& b) { return (a - b).factor >= 0; }
};

/// The quotient, rounded to the range of `Real`.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real ratio(const Scaled<Real>& a, const Scaled<Real>& b) {
  return a.exponent == b.exponent ? a.factor / b.factor : (a / b).value();
}

}  // namespace blockfold::detail
