#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <blockfold/detail/partition/spans.hpp>

namespace blockfold::detail {

/// A partition into equal windows, numbered in the order of their axes. A reduced axis has one window, and a
/// kept one has a window for each cell.
template <int Rank>
struct Lattice {
  static constexpr bool follows_memory = true;
  static constexpr bool scatters = false;

  /// Where the first window begins.
  Coordinates<Rank, std::int64_t> origin;
  Coordinates<Rank, std::int64_t> window;
  /// The windows' own indices, from 0.
  Box<Rank, std::int64_t> windows;

  KOKKOS_FUNCTION std::int64_t outputs() const { return windows.size(); }

  host::Shape shape() const {
    host::Shape counts{.rank = Rank};
    for (int axis = 0; axis < Rank; ++axis) counts.extents[axis] = windows.end[axis];
    return counts;
  }

  /// The same with its axes in the order of a traversal, which also numbers the outputs in that order.
  template <Traversal Order>
  Lattice arranged() const {
    return {arrange<Order>(origin), arrange<Order>(window), arrange<Order>(windows)};
  }

  /// Whether neighbours in memory mostly go to different outputs.
  bool runs_across() const { return window[Rank - 1] < 8 && windows.end[Rank - 1] > 1; }

  std::int64_t usual_cells(std::int64_t cells) const {
    return Kokkos::min(cells, Box<Rank, std::int64_t>{.end = window}.size());
  }

  KOKKOS_FUNCTION Box<Rank, std::int64_t> windows_of(std::int64_t first, std::int64_t end) const {
    Box<Rank, std::int64_t> part{cell_at(windows, first), {}};
    part.end = end == first + 1 ? part.begin : cell_at(windows, end - 1);
    for (int axis = 0; axis < Rank; ++axis) ++part.end[axis];
    return part;
  }

  template <bool OnHost, Traversal Order, class Domain, class Visit>
  KOKKOS_FUNCTION void spans(const Domain& domain, std::int64_t first, std::int64_t end,
                             const Visit& visit) const {
    Box<Rank, std::int64_t> region = windows_of(first, end);
    for (int axis = 0; axis < Rank; ++axis) {
      region.begin[axis] = origin[axis] + region.begin[axis] * window[axis];
      region.end[axis] = origin[axis] + region.end[axis] * window[axis];
    }
    spans_within<OnHost, Order>(domain, region, visit);
  }
};

template <class Partition>
inline constexpr bool is_lattice = false;

template <int Rank>
inline constexpr bool is_lattice<Lattice<Rank>> = true;

}  // namespace blockfold::detail
