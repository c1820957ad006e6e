#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/core/coordinates.hpp>
#include <blockfold/detail/support/invoke.hpp>

// The conditions that `fill_ghosts` takes, and what each gives one ghost.

namespace blockfold {

/// One wall of the domain: the lower end of `axis`, or its upper end if `upper` is true.
struct Side {
  int axis = 0;
  bool upper = false;
};

/// The boundary condition that sets each ghost to `value`.
template <class T>
struct Constant {
  T value;
};

template <class T>
Constant(T) -> Constant<T>;

/// The boundary condition that gives each ghost the nearest interior value.
struct ZeroGradient {};

/// The boundary condition that gives each ghost the value from the other end of the axis. It is for a
/// `Block`. On a mesh, make the `Axis` periodic and call `exchange_ghosts`.
struct Periodic {};

/// The boundary condition that gives each ghost the value of its mirror image in the wall. If `odd` is true
/// the sign is changed, as for the velocity across a wall.
struct Reflecting {
  bool odd = false;
};

namespace detail {

template <class T>
inline constexpr bool is_constant = false;

template <class T>
inline constexpr bool is_constant<Constant<T>> = true;

template <class T>
concept Negatable = !std::is_same_v<T, bool> && requires(const T& value) { static_cast<T>(-value); };

template <class Condition, class T, int Indices>
concept BoundaryCondition =
    std::is_same_v<Condition, ZeroGradient> || std::is_same_v<Condition, Periodic> ||
    std::is_same_v<Condition, Reflecting> ||
    (is_constant<Condition> && requires(const Condition& constant) { static_cast<T>(constant.value); }) ||
    std::is_convertible_v<typename IndexCall<Condition, Indices, int>::type, T>;

/// The domain along one of an array's indices.
struct Walls {
  /// Which index that is.
  int index;
  /// The index of the domain's first value, and how many cells it has.
  std::int64_t begin;
  std::int64_t cells;
  /// 1 if there are values on the walls themselves, and so one more than there are cells.
  int staggered;
};

KOKKOS_INLINE_FUNCTION std::int64_t modulo(std::int64_t number, std::int64_t period) {
  // Division is slow, and needed only if the ghosts are wider than the domain.
  if (number < -period || number >= 2 * period) number %= period;
  return number < 0 ? number + period : number >= period ? number - period : number;
}

template <bool OnHost, class Array, int Indices, class Condition>
KOKKOS_FORCEINLINE_FUNCTION void fill_ghost(const Array& array, const Coordinates<Indices>& ghost,
                                            const Walls& walls, [[maybe_unused]] const Condition& condition) {
  using T = typename Array::value_type;
  // Loops over the indices keep them in registers, as a subscript that is known only at run time would not.
  [[maybe_unused]] std::int64_t along = -walls.begin;
  for (int index = 0; index < Indices; ++index) along += index == walls.index ? ghost[index] : 0;
  [[maybe_unused]] const auto value_at = [&](std::int64_t place) {
    Coordinates<Indices> source;
    for (int index = 0; index < Indices; ++index)
      source[index] = index == walls.index ? static_cast<int>(walls.begin + place) : ghost[index];
    return array(source);
  };
  if constexpr (is_constant<Condition>) {
    array(ghost) = static_cast<T>(condition.value);
  } else if constexpr (std::is_same_v<Condition, ZeroGradient>) {
    array(ghost) = value_at(along < 0 ? 0 : walls.cells - 1 + walls.staggered);
  } else if constexpr (std::is_same_v<Condition, Periodic>) {
    array(ghost) = value_at(modulo(along, walls.cells));
  } else if constexpr (std::is_same_v<Condition, Reflecting>) {
    // The domain and its mirror image repeat.
    const std::int64_t folded = modulo(along, 2 * walls.cells);
    const bool mirrored = folded >= walls.cells + walls.staggered;
    T value = value_at(mirrored ? 2 * walls.cells - 1 + walls.staggered - folded : folded);
    if constexpr (Negatable<T>) {
      if (mirrored && condition.odd) value = static_cast<T>(-value);
    }
    array(ghost) = value;
  } else {
    array(ghost) =
        static_cast<T>(invoke_at<OnHost, int>(condition, ghost, std::make_index_sequence<Indices>{}));
  }
}

}  // namespace detail
}  // namespace blockfold
