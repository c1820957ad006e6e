#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <blockfold/detail/support/pack.hpp>

namespace blockfold {

/// Values of different types, as a cell or a result. Unlike a `std::tuple` it is trivially copyable, and
/// device code can use it.
template <class... Ts>
class Tuple {
 public:
  Tuple() = default;

  /// Holds a copy of each of the `values`.
  KOKKOS_FORCEINLINE_FUNCTION constexpr Tuple(const Ts&... values) : items_{{values}...} {}

  /// Returns value number `I`, counted from 0. Structured bindings work too.
  template <std::size_t I>
  KOKKOS_FORCEINLINE_FUNCTION constexpr auto& get() {
    return detail::item<I>(items_);
  }

  template <std::size_t I>
  KOKKOS_FORCEINLINE_FUNCTION constexpr const auto& get() const {
    return detail::item<I>(items_);
  }

  /// Returns whether `a` and `b` are equal in every value.
  KOKKOS_FUNCTION friend constexpr bool operator==(const Tuple& a, const Tuple& b) {
    return equal(a, b, std::index_sequence_for<Ts...>{});
  }

 private:
  template <std::size_t... I>
  KOKKOS_FUNCTION static constexpr bool equal(const Tuple& a, const Tuple& b,
                                              std::index_sequence<I...> /*all*/) {
    return ((a.get<I>() == b.get<I>()) && ...);
  }

  detail::Pack<Ts...> items_;
};

/// Returns value number `I` of `tuple`, counted from 0.
template <std::size_t I, class... Ts>
KOKKOS_FORCEINLINE_FUNCTION constexpr const auto& get(const Tuple<Ts...>& tuple) {
  return tuple.template get<I>();
}

namespace detail {

/// The type of a cell that holds what a function returned.
template <class Result>
struct CellFor : std::type_identity<Result> {};

template <class Result>
  requires(!std::is_same_v<Result, std::remove_cvref_t<Result>>)
struct CellFor<Result> : CellFor<std::remove_cvref_t<Result>> {};

template <class... Ts>
struct CellFor<std::tuple<Ts...>> : std::type_identity<Tuple<typename CellFor<Ts>::type...>> {};

template <class A, class B>
struct CellFor<std::pair<A, B>> : CellFor<std::tuple<A, B>> {};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_cell(T& cell, const T& result) {
  cell = result;
}

template <class... Ts, class Result, std::size_t... I>
  requires(!std::is_same_v<Result, Tuple<Ts...>>)
KOKKOS_FORCEINLINE_FUNCTION void store_cell([[maybe_unused]] Tuple<Ts...>& cell,
                                            [[maybe_unused]] const Result& result,
                                            std::index_sequence<I...> /*all*/ = {}) {
  if constexpr (sizeof...(I) == 0) {
    store_cell(cell, result, std::index_sequence_for<Ts...>{});
  } else {
    // Only a host function can have returned a std::tuple.
    KOKKOS_IF_ON_HOST(((store_cell(cell.template get<I>(), std::get<I>(result)), ...);))
  }
}

}  // namespace detail
}  // namespace blockfold

// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings look for these.
template <class... Ts>
struct std::tuple_size<blockfold::Tuple<Ts...>> : std::integral_constant<std::size_t, sizeof...(Ts)> {};

template <std::size_t I, class... Ts>
struct std::tuple_element<I, blockfold::Tuple<Ts...>> : std::tuple_element<I, std::tuple<Ts...>> {};
// NOLINTEND(bugprone-std-namespace-modification)
