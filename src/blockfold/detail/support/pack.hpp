#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <utility>

namespace blockfold::detail {

template <std::size_t I, class T>
struct Slot {
  T item;
};

template <class Sequence, class... Ts>
struct Slots;

template <std::size_t... I, class... Ts>
struct Slots<std::index_sequence<I...>, Ts...> : Slot<I, Ts>... {};

/// A tuple that device code can use, and that is trivially copyable if its items are.
template <class... Ts>
using Pack = Slots<std::index_sequence_for<Ts...>, Ts...>;

template <std::size_t I, class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T& item(Slot<I, T>& slot) {
  return slot.item;
}

template <std::size_t I, class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr const T& item(const Slot<I, T>& slot) {
  return slot.item;
}

}  // namespace blockfold::detail
