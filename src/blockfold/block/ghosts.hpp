#pragma once

#include <blockfold/core/coordinates.hpp>

namespace blockfold {

/// The number of ghost cells on each side: `Ghosts{2}` for every axis, or `Ghosts{0, 2, 2}` axis by axis.
template <int Count>
struct Ghosts {
  Coordinates<Count> widths;

  template <class... Integers>
    requires(std::is_convertible_v<Integers, std::int64_t> && ...)
  constexpr explicit Ghosts(Integers... values) : widths(values...) {}

  constexpr explicit Ghosts(const Coordinates<Count>& values) : widths(values) {}
};

template <class... Integers>
  requires(std::is_convertible_v<Integers, std::int64_t> && ...)
Ghosts(Integers...) -> Ghosts<sizeof...(Integers)>;

}  // namespace blockfold
