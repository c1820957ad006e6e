#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>

#include <blockfold/detail/support/floating.hpp>
#include <blockfold/detail/support/parts.hpp>

// What a `Projected` reducer may take from a cell. `N` is the `Numbers` of its value.

namespace blockfold::detail {

template <class N>
struct AsDouble {
  KOKKOS_FORCEINLINE_FUNCTION static double of(const typename N::element& cell) {
    return N::template read<double>(cell);
  }
};

template <class N>
struct MagnitudeOf {
  KOKKOS_FORCEINLINE_FUNCTION static double of(const typename N::element& cell) {
    return magnitude(N::template read<double>(cell));
  }
};

template <std::size_t I>
struct PartAt {
  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static auto of(const Cell& cell) {
    return part_of<I>(cell);
  }
};

struct ValueOf {
  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static auto of(const Cell& cell) {
    return cell.value;
  }
};

struct WeightOf {
  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static auto of(const Cell& cell) {
    return cell.weight;
  }
};

}  // namespace blockfold::detail
