#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <type_traits>

// The tests for special values read the bits, because -ffast-math removes the usual ones.

namespace blockfold::detail {

template <class T>
concept Ieee = std::is_same_v<T, float> || std::is_same_v<T, double>;

template <Ieee T>
struct Encoding {
  using type = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  static constexpr type magnitude = std::numeric_limits<type>::max();
  static constexpr type infinity = magnitude >> fraction_bits << fraction_bits;
  static constexpr type quiet_nan = infinity | type{1} << (fraction_bits - 1);
};

template <Ieee T>
KOKKOS_FORCEINLINE_FUNCTION auto bits_of(T value) {
  return Kokkos::bit_cast<typename Encoding<T>::type>(value);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_nan(T value) {
  if constexpr (Ieee<T>) {
    return (bits_of(value) & Encoding<T>::magnitude) > Encoding<T>::infinity;
  } else if constexpr (std::is_floating_point_v<T>) {
    return is_nan(static_cast<double>(value));
  } else {
    return false;
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(T value) {
  if constexpr (Ieee<T>) {
    return (bits_of(value) & Encoding<T>::magnitude) < Encoding<T>::infinity;
  } else {
    return !is_nan(value * 0);
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T quiet_nan() {
  return static_cast<T>(Kokkos::bit_cast<double>(std::int64_t{Encoding<double>::quiet_nan}));
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T infinity() {
  return static_cast<T>(Kokkos::bit_cast<double>(std::int64_t{Encoding<double>::infinity}));
}

template <class Real>
KOKKOS_FUNCTION constexpr Real power_of_two(int exponent) {
  Real power = 1;
  for (int step = 0; step < (exponent < 0 ? -exponent : exponent); ++step)
    power *= exponent < 0 ? Real{0.5} : 2;
  return power;
}

/// The value as it was rounded. -ffast-math would otherwise simplify (a + b) - a to b.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T as_rounded(T value) {
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__INTEL_LLVM_COMPILER)
  if constexpr (std::is_arithmetic_v<T>) {
    const volatile T stored = value;
    return stored;
  } else {
    return value;
  }
#else
  return value;
#endif
}

/// a + b, which no compiler may rearrange, or fuse with a product that gave one of them.
KOKKOS_FORCEINLINE_FUNCTION double strict_sum(double a, double b) {
#if defined(__CUDA_ARCH__)
  return __dadd_rn(a, b);
#elif defined(__HIP_DEVICE_COMPILE__)
  asm("" : "+v"(a), "+v"(b));
  return a + b;
#elif defined(__x86_64__) && !defined(__SYCL_DEVICE_ONLY__)
  asm("" : "+x"(a), "+x"(b));
  return a + b;
#else
  const volatile double left = a;
  const volatile double right = b;
  return left + right;
#endif
}

/// Converts a result to its type. Any NaN becomes the positive quiet one, so that its bits repeat.
template <class Result, class T>
KOKKOS_FORCEINLINE_FUNCTION Result to_result(T value) {
  if constexpr (std::is_floating_point_v<Result>) {
    if (is_nan(value)) return quiet_nan<Result>();
  }
  return static_cast<Result>(value);
}

template <class Result, class T>
KOKKOS_FORCEINLINE_FUNCTION Result to_result(const Kokkos::complex<T>& value) {
  using Real = typename Result::value_type;
  return {to_result<Real>(value.real()), to_result<Real>(value.imag())};
}

/// The absolute value; unsigned for a signed integer, so that the lowest one has a magnitude too.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto magnitude(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return Kokkos::fabs(value);
  } else if constexpr (std::is_signed_v<T>) {
    using Unsigned = std::make_unsigned_t<T>;
    const auto bits = static_cast<Unsigned>(value);
    return value < 0 ? static_cast<Unsigned>(Unsigned{0} - bits) : bits;
  } else {
    return value;
  }
}

}  // namespace blockfold::detail
