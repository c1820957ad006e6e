#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include <blockfold/detail/mesh/mesh_data.hpp>
#include <blockfold/detail/partition/box_lists.hpp>

// Makes the `BoxLists` of a mesh, on the host.

namespace blockfold::detail {

/// Adds a box, and keeps its cells in order within each window. On a periodic axis it may have a face at the
/// end of the `period`. That is the first face again, and gets a box of its own.
template <int Rank>
// NOLINTNEXTLINE(misc-no-recursion): it goes at most twice as deep as there are axes.
void add_wrapped(std::vector<WindowedBox<Rank>>& boxes, WindowedBox<Rank> added,
                 const Coordinates<Rank, std::int64_t>& period) {
  Box<Rank + 1>& box = added.box;
  int axis = 0;
  while (axis < Rank && added.origin[axis] + box.end[axis + 1] <= period[axis]) ++axis;
  if (axis == Rank) return boxes.push_back(added);

  // If its other faces reach the first window too, the two would take turns there along any slower axis.
  const bool interleaves = added.origin[axis] + box.begin[axis + 1] < added.width[axis];
  for (int slower = 1; interleaves && slower <= axis; ++slower) {
    if (box.extent(slower) == 1) continue;
    for (const int end = box.end[slower]; box.begin[slower] < end; ++box.begin[slower]) {
      box.end[slower] = box.begin[slower] + 1;
      add_wrapped(boxes, added, period);
    }
    return;
  }
  WindowedBox<Rank> face = added;
  face.box.begin[axis + 1] = --box.end[axis + 1];
  face.origin[axis] -= period[axis];
  if (!box.empty()) add_wrapped(boxes, added, period);
  add_wrapped(boxes, face, period);
}

/// The counted cells, a block at a time and in order. The windows' `widths` are 0 on a reduced axis. They and
/// the grid's `extents` are in cells of level 0.
template <int Rank>
std::vector<WindowedBox<Rank>> windowed_boxes(const MeshTables<Rank>& tables,
                                              const Coordinates<Rank, std::int64_t>& widths,
                                              const Coordinates<Rank, std::int64_t>& extents) {
  constexpr std::int64_t whole_block = std::numeric_limits<int>::max();
  std::vector<WindowedBox<Rank>> boxes;
  for (std::int64_t piece = 0; piece < tables.counted.count; ++piece) {
    const Box<Rank + 1>& run = tables.counted.list[piece].box;
    for (int block = run.begin[0]; block < run.end[0]; ++block) {
      const BlockEntry<Rank>& entry = tables.blocks[block];
      WindowedBox<Rank> added{run, {}, {}};
      added.box.begin[0] = block;
      added.box.end[0] = block + 1;
      Coordinates<Rank, std::int64_t> period;
      for (int axis = 0; axis < Rank; ++axis) {
        const std::int64_t ratio = tables.levels[0].scale[axis] / tables.levels[entry.level].scale[axis];
        const bool kept = widths[axis] != 0;
        added.origin[axis] = kept ? entry.box.begin[axis] : 0;
        added.width[axis] = kept ? widths[axis] * ratio : whole_block;
        period[axis] = kept ? extents[axis] * ratio : whole_block;
      }
      add_wrapped(boxes, added, period);
    }
  }
  return boxes;
}

template <int Rank>
Box<Rank, std::int64_t> windows_over(const WindowedBox<Rank>& listed) {
  Box<Rank, std::int64_t> windows;
  for (int axis = 0; axis < Rank; ++axis) {
    windows.begin[axis] = (listed.origin[axis] + listed.box.begin[axis + 1]) / listed.width[axis];
    windows.end[axis] = divide_up(listed.origin[axis] + listed.box.end[axis + 1], listed.width[axis]);
  }
  return windows;
}

template <int Rank>
BoxLists<Rank> list_boxes(std::vector<WindowedBox<Rank>> boxes, const Box<Rank, std::int64_t>& windows,
                          Storage& storage) {
  BoxLists<Rank> lists;
  lists.windows = windows;

  std::vector<int> slabs;
  Box<Rank, std::int64_t> crossings;
  for (int axis = 0; axis < Rank; ++axis) {
    lists.first_slab[axis] = std::ssize(slabs);
    slabs.resize(slabs.size() + windows.end[axis]);
    int* const along = slabs.data() + lists.first_slab[axis];
    for (const auto& listed : boxes) {
      const auto over = windows_over(listed);
      for (const std::int64_t cut : {over.begin[axis], over.end[axis]}) {
        if (cut > 0 && cut < windows.end[axis]) along[cut] = 1;
      }
    }
    std::partial_sum(along, along + windows.end[axis], along);
    crossings.end[axis] = slabs.back() + 1;
  }
  const auto for_each_list = [&](const WindowedBox<Rank>& listed, const auto& visit) {
    Box<Rank, std::int64_t> over = windows_over(listed);
    for (int axis = 0; axis < Rank; ++axis) {
      over.begin[axis] = slabs[lists.first_slab[axis] + over.begin[axis]];
      over.end[axis] = slabs[lists.first_slab[axis] + over.end[axis] - 1] + 1;
    }
    for (std::int64_t place = 0; place < over.size(); ++place)
      visit(position_of(crossings, cell_at(over, place)));
  };

  std::vector<std::int64_t> starts(crossings.size() + 1);
  std::vector<std::int64_t> cells(crossings.size());
  double weighted_overlaps = 0;
  double all_cells = 0;
  for (const auto& listed : boxes) {
    const std::int64_t overlap = divide_up(listed.box.size(), windows_over(listed).size());
    all_cells += static_cast<double>(listed.box.size());
    weighted_overlaps += static_cast<double>(overlap) * static_cast<double>(listed.box.size());
    for_each_list(listed, [&](std::int64_t list) {
      ++starts[list];
      lists.longest = std::max(lists.longest, cells[list] += overlap);
    });
  }
  lists.usual_overlap = static_cast<std::int64_t>(weighted_overlaps / all_cells);
  // Each list is filled from its end, which leaves `starts` at its beginning.
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> members(starts.back());
  for (auto box = static_cast<int>(boxes.size()) - 1; box >= 0; --box)
    for_each_list(boxes[box], [&](std::int64_t list) { members[--starts[list]] = box; });

  std::int64_t stride = 1;
  for (int axis = Rank - 1; axis >= 0; stride *= crossings.end[axis--]) {
    for (std::int64_t window = 0; window < windows.end[axis]; ++window)
      slabs[lists.first_slab[axis] + window] *= static_cast<int>(stride);
  }
  lists.slabs = storage.mirror(std::move(slabs));
  lists.starts = storage.mirror(std::move(starts));
  lists.members = storage.mirror(std::move(members));
  lists.boxes = storage.mirror(std::move(boxes));
  return lists;
}

}  // namespace blockfold::detail
