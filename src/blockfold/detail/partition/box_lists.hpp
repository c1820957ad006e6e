#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <blockfold/detail/partition/spans.hpp>
#include <blockfold/detail/support/mirrored.hpp>

namespace blockfold::detail {

/// Some cells of one block of a mesh, and how windows fall on them: on each axis, window `n` has the block's
/// indices from `n * width - origin` up to the next window's.
template <int Rank>
struct WindowedBox {
  Box<Rank + 1> box;
  Coordinates<Rank, std::int64_t> origin;
  Coordinates<Rank, std::int64_t> width;
};

/// A partition of a mesh into the windows of its whole grid, with a list of the boxes that each overlaps.
/// Each axis is cut into slabs wherever a box begins or ends, and the windows where slabs cross share one
/// list.
template <int Rank>
struct BoxLists {
  static constexpr bool follows_memory = true;
  static constexpr bool scatters = false;

  /// The windows' own indices, from 0.
  Box<Rank, std::int64_t> windows;
  /// Each axis has a stretch of `slabs`, from `first_slab`. A window's entries add up to its list's number.
  Mirrored<int> slabs;
  Coordinates<Rank, std::int64_t> first_slab;
  /// List `n` is the boxes whose numbers are in `members`, from `starts[n]` up to `starts[n + 1]`.
  Mirrored<std::int64_t> starts;
  Mirrored<int> members;
  Mirrored<WindowedBox<Rank>> boxes;
  /// How many cells the fullest window has, and the overlap of a box and a window around a usual cell.
  std::int64_t longest = 0;
  std::int64_t usual_overlap = 0;
  /// Whether neighbours in memory mostly go to different outputs.
  bool across = false;

  KOKKOS_FUNCTION std::int64_t outputs() const { return windows.size(); }
  bool runs_across() const { return across; }
  std::int64_t usual_cells(std::int64_t cells) const { return usual_share(cells / outputs(), longest); }

  /// The order in which the outputs are numbered, if cells are taken in this one.
  KOKKOS_FUNCTION static constexpr Traversal numbering(Traversal order) {
    return order == Traversal::last_fastest ? order : Traversal::first_fastest;
  }

  /// It takes only one output at a time.
  template <bool OnHost, Traversal Order, class Domain, class Visit>
  KOKKOS_FUNCTION void spans(const Domain& /*domain*/, std::int64_t output, std::int64_t /*end*/,
                             const Visit& visit) const {
    const List list = list_of<Order>(output);
    for (int member = 0; member < list.length; ++member) {
      const Box<Rank + 1> box = overlap<Order>(list, member);
      Invoke<OnHost>::call(visit, box, std::int64_t{0}, box.size());
    }
  }

  /// Shares an output's boxes out among crews of workers, which are as small as they may be, so that a worker
  /// has enough cells of a box to pay for finding them. Calls `visit(box, lane, lanes)` for each box of this
  /// worker's crew.
  template <bool OnHost, Traversal Order, class Visit>
  KOKKOS_FUNCTION void deal(std::int64_t output, int worker, int workers, int least_crew,
                            const Visit& visit) const {
    const List list = list_of<Order>(output);
    if (list.length == 0) return;
    int crews = 1;
    int lanes = workers;
    if (workers > 1) {
      crews = Kokkos::min(workers / Kokkos::min(least_crew, workers), list.length);
      lanes = workers / crews;
    }
    // If the blocks' numbers are fastest in memory, neighbouring workers take neighbouring boxes.
    constexpr bool along_blocks = Order == Traversal::first_fastest;
    const int crew = crews == 1 ? 0 : along_blocks ? worker % crews : worker / lanes;
    const int lane = crews == 1 ? worker : along_blocks ? worker / crews : worker % lanes;
    for (int member = crew; crew < crews && lane < lanes && member < list.length; member += crews)
      Invoke<OnHost>::call(visit, overlap<Order>(list, member), lane, lanes);
  }

 private:
  struct List {
    Coordinates<Rank, std::int64_t> window;
    const int* members;
    int length;
  };

  template <Traversal Order>
  KOKKOS_FORCEINLINE_FUNCTION List list_of(std::int64_t output) const {
    constexpr Traversal order = numbering(Order);
    List list{arrange<order>(cell_at(arrange<order>(windows), output)), nullptr, 0};
    if (longest == 0) return list;
    int number = 0;
    for (int axis = 0; axis < Rank; ++axis) number += slabs[first_slab[axis] + list.window[axis]];
    list.members = members.data() + starts[number];
    list.length = static_cast<int>(starts[number + 1] - starts[number]);
    return list;
  }

  template <Traversal Order>
  KOKKOS_FORCEINLINE_FUNCTION Box<Rank + 1> overlap(const List& list, int member) const {
    const WindowedBox<Rank>& listed = boxes[list.members[member]];
    Box<Rank + 1> box = listed.box;
    for (int axis = 0; axis < Rank; ++axis) {
      const std::int64_t begin = list.window[axis] * listed.width[axis] - listed.origin[axis];
      box.end[axis + 1] =
          static_cast<int>(Kokkos::min<std::int64_t>(box.end[axis + 1], begin + listed.width[axis]));
      box.begin[axis + 1] = static_cast<int>(Kokkos::max<std::int64_t>(box.begin[axis + 1], begin));
    }
    return arrange<Order>(box);
  }
};

template <class Partition>
inline constexpr bool is_box_lists = false;

template <int Rank>
inline constexpr bool is_box_lists<BoxLists<Rank>> = true;

}  // namespace blockfold::detail
