#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <limits>
#include <type_traits>

#include <blockfold/detail/support/floating.hpp>
#include <blockfold/detail/support/parts.hpp>

// How a result becomes the type that the caller asked for.

namespace blockfold::detail {

template <class T>
concept ArrayCell = HasElements<T> && !is_complex<T>;

template <class From, class To>
KOKKOS_FUNCTION constexpr bool converts_to() {
  if constexpr (ArrayCell<From> && ArrayCell<To>) {
    return Parts<From>::count == Parts<To>::count &&
           converts_to<typename Parts<From>::element, typename Parts<To>::element>();
  } else {
    // A 16-bit float's constructor is explicit. An aggregate that merely begins with such a member will not
    // do.
    return std::is_convertible_v<From, To> || (std::is_constructible_v<To, From> && !std::is_aggregate_v<To>);
  }
}

template <class Integer>
inline constexpr Integer least_of = std::numeric_limits<Integer>::min();

template <class Integer>
inline constexpr Integer greatest_of = std::numeric_limits<Integer>::max();

/// `static_cast`, of each element of an array. An integer that cannot hold the value gets its nearest limit,
/// or 0 for NaN.
template <class To>
struct Convert {
  template <class From>
  KOKKOS_FORCEINLINE_FUNCTION To operator()(const From& value) const {
    if constexpr (ArrayCell<From> && ArrayCell<To>) {
      To array;
      for (std::size_t index = 0; index < Parts<To>::count; ++index)
        element_of(array, index) = Convert<typename Parts<To>::element>{}(element_of(value, index));
      return array;
    } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> &&
                         !std::is_same_v<To, bool>) {
      if (is_nan(value)) return 0;
      if (value <= static_cast<From>(least_of<To>)) return least_of<To>;
      if (value >= static_cast<From>(greatest_of<To>)) return greatest_of<To>;
      return static_cast<To>(value);
    } else if constexpr (std::is_integral_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
      if constexpr (std::is_signed_v<From> && (std::is_unsigned_v<To> || sizeof(To) < sizeof(From))) {
        if (value < static_cast<From>(least_of<To>)) return least_of<To>;
      }
      if constexpr (std::numeric_limits<To>::digits < std::numeric_limits<From>::digits) {
        if (value > static_cast<From>(greatest_of<To>)) return greatest_of<To>;
      }
      return static_cast<To>(value);
    } else {
      return static_cast<To>(value);
    }
  }
};

}  // namespace blockfold::detail
