#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <blockfold/detail/domain/pieces.hpp>
#include <blockfold/detail/domain/shape.hpp>
#include <blockfold/detail/domain/traversal.hpp>
#include <blockfold/detail/support/invoke.hpp>

// The engines see a grouping as a partition, which numbers the outputs and gives them cells. Each has:
//
//   outputs()
//   shape()          of the outputs; a run of them that is passed to `spans` must be a box in it
//   follows_memory   whether the cells may be taken in the order of the field's memory
//   scatters         whether a cell's output is computed for it, so that any may get any cell
//   spans<OnHost, Order>(domain, first, end, visit)
//                    the cells of the outputs from `first` up to `end`
// One that does not scatter also has:
//
//   runs_across()        whether neighbours in memory mostly go to different outputs
//   usual_cells(cells)   how many of the domain's cells to plan for in one output
//
// A span is `visit(box, place, count)`: `count` cells of a box, from its cell `place` on. The box's axes are
// in the order of the traversal, and the spans come in that order too.

namespace blockfold::detail {

template <class Domain>
using BoxOf = Box<index_count<Domain>, typename Domain::index_type>;

/// The cells of a domain from one place up to another.
template <bool OnHost, Traversal Order, class Domain, class Visit>
KOKKOS_FUNCTION void spans_between(const Domain& domain, std::int64_t begin, std::int64_t end,
                                   const Visit& visit) {
  if (begin >= end) return;
  if constexpr (Piecewise<Domain>) {
    for (const auto* piece = pieces_of(domain).find(begin); begin < end; ++piece) {
      const std::int64_t stop = Kokkos::min(end, piece[1].first);
      Invoke<OnHost>::call(visit, arrange<Order>(piece->box), begin - piece->first, stop - begin);
      begin = stop;
    }
  } else {
    Invoke<OnHost>::call(visit, arrange<Order>(domain), begin, end - begin);
  }
}

template <bool OnHost, int Rank, class Index, class Visit>
KOKKOS_FUNCTION void span_of_overlap(Box<Rank, Index> box, const Box<Rank, std::int64_t>& region,
                                     const Visit& visit) {
  for (int axis = 0; axis < Rank; ++axis) {
    const std::int64_t begin = Kokkos::max<std::int64_t>(box.begin[axis], region.begin[axis]);
    const std::int64_t end = Kokkos::min<std::int64_t>(box.end[axis], region.end[axis]);
    if (begin >= end) return;
    box.begin[axis] = static_cast<Index>(begin);
    box.end[axis] = static_cast<Index>(end);
  }
  Invoke<OnHost>::call(visit, box, std::int64_t{0}, box.size());
}

/// The cells of a domain that are in a region.
template <bool OnHost, Traversal Order, class Domain, int Rank, class Visit>
KOKKOS_FUNCTION void spans_within(const Domain& domain, const Box<Rank, std::int64_t>& region,
                                  const Visit& visit) {
  if constexpr (Piecewise<Domain>) {
    const Pieces<Rank>& pieces = pieces_of(domain);
    const Box<Rank, std::int64_t> by_index = arrange<Order>(region);
    std::int64_t piece = 0;
    for (std::int64_t beyond = pieces.count; piece < beyond;) {
      const std::int64_t middle = (piece + beyond) / 2;
      if (pieces.list[middle].box.end[0] <= by_index.begin[0]) {
        piece = middle + 1;
      } else {
        beyond = middle;
      }
    }
    for (; piece < pieces.count && pieces.list[piece].box.begin[0] < by_index.end[0]; ++piece)
      span_of_overlap<OnHost>(arrange<Order>(pieces.list[piece].box), region, visit);
  } else {
    span_of_overlap<OnHost>(arrange<Order>(domain), region, visit);
  }
}

/// The cells to plan for in an output. It is more than the mean if one is far longer, so that that one is not
/// left to a single thread.
inline std::int64_t usual_share(std::int64_t mean, std::int64_t longest) {
  return Kokkos::max(mean, longest / 64);
}

/// How many cells some outputs have.
template <bool OnHost, Traversal Order, class Partition, class Domain>
KOKKOS_FUNCTION std::int64_t count_cells(const Partition& partition, const Domain& domain, std::int64_t first,
                                         std::int64_t end) {
  std::int64_t cells = 0;
  partition.template spans<OnHost, Order>(
      domain, first, end,
      [&](const BoxOf<Domain>& /*box*/, std::int64_t /*place*/, std::int64_t count) { cells += count; });
  return cells;
}

}  // namespace blockfold::detail
