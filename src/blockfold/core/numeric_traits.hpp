#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace blockfold {

/// How the built-in reducers treat an element type. Specialise it to add a number type of your own:
/// `value_type` is the arithmetic type that an element is `static_cast` to, and that results are given in;
/// `accumulator_type` is the one that sums and products are kept in. An optional `static constexpr double
/// epsilon` states the relative error that the type allows in a sum. It is for the type's users: no reducer
/// reads it.
template <class T>
struct NumericTraits {};

/// Integers are summed in 64 bits, or in their own type if that is wider.
template <std::integral T>
struct NumericTraits<T> {
  using value_type = T;
  using accumulator_type =
      std::conditional_t<(sizeof(T) > 8), T,
                         std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;
};

/// Floating-point numbers are summed in `double`, or in their own type if that is wider.
template <std::floating_point T>
struct NumericTraits<T> {
  using value_type = std::common_type_t<T, float>;
  using accumulator_type = std::common_type_t<T, double>;
};

namespace detail {

template <class T>
inline constexpr bool is_half =
    std::same_as<T, Kokkos::Experimental::half_t> || std::same_as<T, Kokkos::Experimental::bhalf_t>;

// Before version 13, g++ describes the type on every processor that has it, but names it only on x86.
#if defined(__FLT16_MAX__) && !defined(__NVCC__) && \
    (defined(__clang__) || __GNUC__ >= 13 || defined(__SSE2__))
#define BLOCKFOLD_HAS_FLOAT16
template <>
inline constexpr bool is_half<_Float16> = true;
#endif

}  // namespace detail

// Where a backend has no 16-bit floats, Kokkos makes its names for them aliases of float.
template <class T>
  requires(detail::is_half<T> && !std::floating_point<T>)
struct NumericTraits<T> : NumericTraits<float> {};

namespace detail {

template <class T>
concept Number = requires {
  typename NumericTraits<T>::value_type;
  typename NumericTraits<T>::accumulator_type;
};

}  // namespace detail
}  // namespace blockfold
