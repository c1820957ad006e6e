#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <blockfold/core/numeric_traits.hpp>
#include <blockfold/core/tuple.hpp>
#include <blockfold/core/weighted_value.hpp>

// Cells that hold several values. The parts of a weighted one each have its weight.

namespace blockfold::detail {

template <class T>
struct Parts {
  static constexpr std::size_t count = 0;
};

template <class... Ts>
struct Parts<Tuple<Ts...>> {
  static constexpr std::size_t count = sizeof...(Ts);
};

template <class T, std::size_t Count>
struct Elements {
  using element = T;
  static constexpr std::size_t count = Count;
};

template <class T, std::size_t Count>
struct Parts<Kokkos::Array<T, Count>> : Elements<T, Count> {};

template <class T, std::size_t Count>
struct Parts<std::array<T, Count>> : Elements<T, Count> {};

template <class T>
struct Parts<Kokkos::complex<T>> : Elements<T, 2> {};

template <class T>
concept HasParts = Parts<T>::count > 0;

/// Its parts have one type.
template <class T>
concept HasElements = HasParts<T> && requires { typename Parts<T>::element; };

template <class T>
inline constexpr bool is_complex = false;

template <class T>
inline constexpr bool is_complex<Kokkos::complex<T>> = true;

template <class T>
struct RealPart : std::type_identity<T> {};

template <class T>
struct RealPart<Kokkos::complex<T>> : std::type_identity<T> {};

template <class Cell>
KOKKOS_FORCEINLINE_FUNCTION auto& element_of(Cell& cell, std::size_t index)
  requires HasElements<std::remove_const_t<Cell>>
{
  using Element = typename Parts<std::remove_const_t<Cell>>::element;
  // Device code cannot call the members of a std::array, and a complex number has no subscript.
  return reinterpret_cast<std::conditional_t<std::is_const_v<Cell>, const Element, Element>*>(&cell)[index];
}

template <class T, class Weight>
KOKKOS_FORCEINLINE_FUNCTION auto element_of(const Weighted<T, Weight>& cell, std::size_t index) {
  return Weighted<typename Parts<T>::element, Weight>{element_of(cell.value, index), cell.weight};
}

template <std::size_t I, class Cell>
KOKKOS_FORCEINLINE_FUNCTION decltype(auto) part_of(Cell& cell) {
  using Plain = std::remove_const_t<Cell>;
  if constexpr (is_weighted<Plain>) {
    using Value = std::remove_cvref_t<decltype(part_of<I>(cell.value))>;
    return Weighted<Value, decltype(Plain::weight)>{part_of<I>(cell.value), cell.weight};
  } else if constexpr (HasElements<Plain>) {
    return element_of(cell, I);
  } else {
    return cell.template get<I>();
  }
}

template <class Cell, std::size_t I>
using PartType = std::remove_cvref_t<decltype(part_of<I>(std::declval<const Cell&>()))>;

/// Whether a value is a number, or is made of them.
template <class T>
constexpr bool is_numeric() {
  if constexpr (HasElements<T>) {
    return is_numeric<typename Parts<T>::element>();
  } else if constexpr (HasParts<T>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (is_numeric<PartType<T, I>>() && ...);
    }(std::make_index_sequence<Parts<T>::count>{});
  } else {
    return Number<T>;
  }
}

}  // namespace blockfold::detail
