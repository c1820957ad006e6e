#pragma once

#include <blockfold/core/coordinates.hpp>

namespace blockfold {

/// The number of ghost cells on each side: `Ghosts{2}` for every axis, or `Ghosts{0, 2, 2}` axis by axis.
template <int Count>
struct Ghosts {
  /// The one width of all axes, or the width of each.
  Coordinates<Count> widths;

  /// Takes one width for all axes, or as many `values` as there are axes.
  template <class... Integers>
    requires(std::is_convertible_v<Integers, std::int64_t> && ...)
  constexpr explicit Ghosts(Integers... values) : widths(values...) {}

  /// Takes the widths from the list `values`.
  constexpr explicit Ghosts(const Coordinates<Count>& values) : widths(values) {}
};

template <class... Integers>
  requires(std::is_convertible_v<Integers, std::int64_t> && ...)
Ghosts(Integers...) -> Ghosts<sizeof...(Integers)>;

namespace detail {

template <int Rank, int Count>
Coordinates<Rank> each_axis(const Ghosts<Count>& ghosts) {
  static_assert(Count == 1 || Count == Rank,
                "blockfold::Block: Ghosts takes one width, or one for each axis");
  Coordinates<Rank> widths;
  for (int axis = 0; axis < Rank; ++axis) widths[axis] = ghosts.widths[Count == 1 ? 0 : axis];
  return widths;
}

}  // namespace detail
}  // namespace blockfold
