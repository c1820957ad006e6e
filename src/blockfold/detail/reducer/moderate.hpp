#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include <blockfold/detail/support/floating.hpp>
#include <blockfold/detail/support/parts.hpp>

// Means and variances check each addition for overflow, and some for underflow. An engine that has looked at
// the cells beforehand can spare them that.

namespace blockfold::detail {

/// What a reducer's `add` checks for.
enum class Hazard : std::uint8_t { none, overflow, overflow_and_underflow };

/// A position that promises that this cell and all those in the state are moderate.
template <class Position>
struct OfModerateCell : Position {};

template <class Position>
inline constexpr bool promises_moderate = false;

template <class Position>
inline constexpr bool promises_moderate<OfModerateCell<Position>> = true;

/// A cell is moderate if any product of three of its numbers, and any sum of those, is well within the range
/// of a double.
template <Hazard Worst>
struct Moderate {
  template <class T>
  [[gnu::always_inline]] static bool in_range([[maybe_unused]] const T& cell) {
    if constexpr (is_weighted<T>) {
      return static_cast<bool>(static_cast<int>(in_range(cell.value)) &
                               static_cast<int>(in_range(cell.weight)));
    } else if constexpr (HasParts<T>) {
      return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return static_cast<bool>((static_cast<int>(in_range(part_of<I>(cell))) & ...));
      }(std::make_index_sequence<Parts<T>::count>{});
    } else if constexpr (Number<T>) {
      using Value = typename NumericTraits<T>::value_type;
      // A tiny number of a wider type would become zero as a double, and so pass for moderate.
      if (std::is_floating_point_v<Value> && sizeof(Value) > sizeof(double)) return false;
      const std::int64_t size =
          bits_of(static_cast<double>(static_cast<Value>(cell))) & Encoding<double>::magnitude;
      const int large_enough = static_cast<int>(Worst == Hazard::overflow) | static_cast<int>(size == 0) |
                               static_cast<int>(size > std::int64_t{1023 - binades} << 52U);
      return static_cast<bool>(static_cast<int>(size < std::int64_t{1023 + binades} << 52U) & large_enough);
    } else {
      return true;
    }
  }

 private:
  static constexpr int binades = 260;
};

}  // namespace blockfold::detail
