#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <blockfold/detail/support/floating.hpp>
#include <blockfold/detail/support/parts.hpp>

namespace blockfold::detail {

/// One number that stands for a cell of any shape: NaN if any of its values or its weight is, or else
/// infinite if any is, and otherwise finite.
struct FlawOf {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static double of([[maybe_unused]] const T& cell) {
    if constexpr (is_weighted<T>) {
      return worse(of(cell.value), of(cell.weight));
    } else if constexpr (HasParts<T>) {
      return of_parts(cell, std::make_index_sequence<Parts<T>::count>{});
    } else if constexpr (Number<T>) {
      const auto value = static_cast<typename NumericTraits<T>::value_type>(cell);
      return sizeof value <= sizeof(double) || !is_finite(value) ? static_cast<double>(value) : 0;
    } else {
      return 0;
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static double worse(double a, double b) {
    return (bits_of(a) & Encoding<double>::magnitude) >= (bits_of(b) & Encoding<double>::magnitude) ? a : b;
  }

  template <class T, std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION static double of_parts(const T& cell, std::index_sequence<I...> /*all*/) {
    double worst = 0;
    ((worst = worse(worst, of(part_of<I>(cell)))), ...);
    return worst;
  }
};

}  // namespace blockfold::detail
