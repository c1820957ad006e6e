#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>

#include <blockfold/core/error.hpp>

namespace blockfold {
namespace detail {

/// An integer, or something that stands for one: an unscoped enumerator or a `std::integral_constant`.
template <class T>
concept IntegerLike = std::is_convertible_v<T, std::int64_t> && requires(T value) {
  { +value } -> std::integral;
};

/// The integer itself. Under nvcc, device code cannot call the conversion of a `std::integral_constant`.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto integer_of(T value) {
  return +value;
}

template <class T, T Value>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto integer_of(std::integral_constant<T, Value> /*constant*/) {
  return +Value;
}

template <class Index, class Integer>
[[noreturn]] void fail_to_fit(Integer value) {
  fail("Coordinates", std::to_string(value) + " does not fit a " + std::to_string(8 * sizeof(Index)) +
                          "-bit coordinate; a Box takes a wider type as its second template argument");
}

template <class Index, class Integer>
KOKKOS_FUNCTION constexpr Index to_coordinate(Integer value) {
  const auto converted = static_cast<Index>(value);
  if (static_cast<Integer>(converted) != value || (converted > 0) != (value > 0)) {
    KOKKOS_IF_ON_HOST((fail_to_fit<Index>(value);))
    KOKKOS_IF_ON_DEVICE((Kokkos::abort("blockfold::Coordinates: a value does not fit the coordinate type");))
  }
  return converted;
}

}  // namespace detail

/// One integer of type `Index` for each of `Rank` axes: a cell's index, or a list of sizes. A constructor
/// throws an `Error` if a value does not fit in `Index`.
template <int Rank, class Index = int>
class Coordinates {
  static_assert(Rank >= 1 && Rank <= 8, "blockfold::Coordinates: the rank must be from 1 to 8");
  static_assert(std::is_integral_v<Index> && std::is_signed_v<Index> && sizeof(Index) >= sizeof(int),
                "blockfold::Coordinates: the coordinate type must be int or a wider signed integer");

 public:
  /// Makes coordinates that are all zero.
  Coordinates() = default;

  /// Takes exactly `Rank` `values`, which may be integers of any type.
  template <class... Integers>
    requires(sizeof...(Integers) > 0 && (std::is_convertible_v<Integers, std::int64_t> && ...))
  KOKKOS_FUNCTION constexpr Coordinates(Integers... values) {
    static_assert(sizeof...(Integers) == Rank,
                  "blockfold::Coordinates: a list of sizes or indices needs exactly one for each axis");
    static_assert((detail::IntegerLike<Integers> && ...),
                  "blockfold::Coordinates: sizes and indices must be integers");
    if constexpr (sizeof...(Integers) == Rank && (detail::IntegerLike<Integers> && ...)) {
      int axis = 0;
      ((values_[axis++] = detail::to_coordinate<Index>(detail::integer_of(values))), ...);
    }
  }

  /// Converts `other`, which has another integer type.
  template <class Other>
  KOKKOS_FUNCTION constexpr Coordinates(const Coordinates<Rank, Other>& other) {
    for (int axis = 0; axis < Rank; ++axis) values_[axis] = detail::to_coordinate<Index>(other[axis]);
  }

  /// Takes the `values` from an array.
  template <std::integral Integer>
  constexpr Coordinates(const std::array<Integer, Rank>& values) {
    for (int axis = 0; axis < Rank; ++axis) values_[axis] = detail::to_coordinate<Index>(values[axis]);
  }

  /// Returns the value for `axis`, which is not checked.
  KOKKOS_FUNCTION constexpr Index& operator[](int axis) { return values_[axis]; }
  KOKKOS_FUNCTION constexpr const Index& operator[](int axis) const { return values_[axis]; }
  /// Returns a pointer to the `Rank` values.
  KOKKOS_FUNCTION constexpr const Index* data() const { return values_; }

  /// Returns whether `other` has the same value on every axis.
  template <class Other>
  KOKKOS_FUNCTION constexpr bool operator==(const Coordinates<Rank, Other>& other) const {
    for (int axis = 0; axis < Rank; ++axis) {
      if (values_[axis] != other[axis]) return false;
    }
    return true;
  }

 private:
  Index values_[Rank] = {};
};

/// Returns `point` as text, in the form "(1, 2, 3)".
template <int Rank, class Index>
std::string to_string(const Coordinates<Rank, Index>& point) {
  return detail::describe_point(Coordinates<Rank, std::int64_t>(point).data(), Rank);
}

}  // namespace blockfold
