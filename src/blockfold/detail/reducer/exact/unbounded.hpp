#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>

#include <blockfold/detail/support/floating.hpp>

namespace blockfold::detail {

/// ±`mantissa` × 2^`exponent`: a finite number that can neither overflow nor underflow. One that was cut to
/// 64 bits has its lowest bit set if anything was lost, so that it still rounds as the whole would.
struct Unbounded {
  std::uint64_t mantissa = 0;
  int exponent = 0;
  bool negative = false;

  KOKKOS_FORCEINLINE_FUNCTION static Unbounded of(double finite) {
    const auto bits = static_cast<std::uint64_t>(bits_of(finite));
    const auto biased = static_cast<int>(bits >> 52U & 0x7ffU);
    const std::uint64_t leading = std::uint64_t{1} << 52U;
    return {(bits & (leading - 1)) | (biased != 0 ? leading : 0), (biased != 0 ? biased : 1) - 1075,
            bits >> 63U != 0};
  }

  KOKKOS_FUNCTION static Unbounded of_count(std::int64_t count) {
    return {static_cast<std::uint64_t>(count)};
  }

  /// With the mantissa's highest bit set, unless it is zero.
  KOKKOS_FUNCTION Unbounded normalised() const {
    if (mantissa == 0 || mantissa >> 63U != 0) return *this;
    const int shift = Kokkos::countl_zero(mantissa);
    return {mantissa << static_cast<unsigned>(shift), exponent - shift, negative};
  }

  /// The nearest `T`; a tie goes to the even one.
  template <Ieee T>
  KOKKOS_FUNCTION T rounded() const {
    using Bits = typename Encoding<T>::type;
    constexpr int fraction_bits = Encoding<T>::fraction_bits;
    constexpr int least = std::numeric_limits<T>::min_exponent - 1 - fraction_bits;
    const Unbounded number = normalised();
    // The exponent of the last bit that is kept.
    const int unit = Kokkos::max(number.exponent + 63 - fraction_bits, int{least});
    const auto dropped = static_cast<unsigned>(unit - number.exponent);
    Bits bits = 0;
    if (mantissa != 0 && unit + fraction_bits >= std::numeric_limits<T>::max_exponent) {
      bits = Encoding<T>::infinity;
    } else if (mantissa != 0 && dropped <= 64) {
      const std::uint64_t kept = number.mantissa >> (dropped - 1) >> 1U;
      const std::uint64_t rest = number.mantissa << (64 - dropped);
      const bool up = (rest | (kept & 1U)) > std::uint64_t{1} << 63U;
      // The leading bit adds one to the exponent, and so does a carry out of the fraction.
      bits = (static_cast<Bits>(unit - least) << fraction_bits) + static_cast<Bits>(kept) + (up ? 1 : 0);
    }
    return Kokkos::bit_cast<T>(negative && mantissa != 0 ? bits | ~Encoding<T>::magnitude : bits);
  }

  /// To 63 bits or more. The divisor is not zero.
  KOKKOS_FUNCTION Unbounded divided_by(const Unbounded& divisor) const {
    const Unbounded top = normalised();
    const Unbounded bottom = divisor.normalised();
    return {quotient(top.mantissa, bottom.mantissa), top.exponent - bottom.exponent - 63,
            negative != divisor.negative};
  }

  /// Rounded once, as the product of two doubles is, which both must be.
  KOKKOS_FUNCTION Unbounded times(const Unbounded& other) const {
    if (mantissa == 0 || other.mantissa == 0) return {};
    Unbounded product = of(static_cast<double>(mantissa) * static_cast<double>(other.mantissa));
    product.exponent += exponent + other.exponent;
    product.negative = negative != other.negative;
    return product;
  }

  /// The square root of the magnitude, to a double's precision.
  KOKKOS_FUNCTION Unbounded root() const {
    const int odd = exponent & 1;
    Unbounded result = of(Kokkos::sqrt(Unbounded{mantissa, odd}.rounded<double>()));
    result.exponent += (exponent - odd) / 2;
    return result;
  }

 private:
  /// `top` × 2^63 / `bottom`, where the highest bit of `bottom` is set.
  KOKKOS_FUNCTION static std::uint64_t quotient(std::uint64_t top, std::uint64_t bottom) {
    KOKKOS_IF_ON_HOST((return host_division(top, bottom);))
    KOKKOS_IF_ON_DEVICE((return long_division(top, bottom);))
  }

  static std::uint64_t host_division(std::uint64_t top, std::uint64_t bottom) {
#if defined(__SIZEOF_INT128__) && !defined(SYCL_LANGUAGE_VERSION)
    const __uint128_t dividend = __uint128_t{top} << 63U;
    const __uint128_t whole = dividend / bottom;
    return static_cast<std::uint64_t>(whole) | (whole * bottom != dividend ? 1U : 0U);
#else
    return long_division(top, bottom);
#endif
  }

  KOKKOS_FUNCTION static std::uint64_t long_division(std::uint64_t remainder, std::uint64_t bottom) {
    std::uint64_t whole = 0;
    bool carried = false;
    for (int bit = 0; bit < 64; ++bit) {
      const bool fits = carried || remainder >= bottom;
      if (fits) remainder -= bottom;
      whole = whole << 1U | (fits ? 1U : 0U);
      carried = remainder >> 63U != 0;
      remainder <<= 1U;
    }
    return whole | (carried || remainder != 0 ? 1U : 0U);
  }
};

}  // namespace blockfold::detail
