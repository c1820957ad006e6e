#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

namespace blockfold::detail {

/// Integers wrap, in an unsigned type that is not promoted to `int`: signed overflow would be undefined.
template <class T, bool Integer = std::is_integral_v<T>>
struct WrappingType : std::type_identity<T> {};

template <class T>
struct WrappingType<T, true> : std::make_unsigned<std::common_type_t<T, int>> {};

template <class T>
using Wrapping = typename WrappingType<T>::type;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T plus(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T minus(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T times(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
}

}  // namespace blockfold::detail
