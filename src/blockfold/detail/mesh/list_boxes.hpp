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

/// The counted cells, a block at a time and in order. `widths` are in cells of level 0, or 0 on a reduced
/// axis.
template <int Rank>
std::vector<WindowedBox<Rank>> windowed_boxes(const MeshTables<Rank>& tables,
                                              const Coordinates<Rank, std::int64_t>& widths) {
  std::vector<WindowedBox<Rank>> boxes;
  for (std::int64_t piece = 0; piece < tables.counted.count; ++piece) {
    const Box<Rank + 1>& run = tables.counted.list[piece].box;
    for (int block = run.begin[0]; block < run.end[0]; ++block) {
      const BlockEntry<Rank>& entry = tables.blocks[block];
      WindowedBox<Rank>& added = boxes.emplace_back(WindowedBox<Rank>{run, {}, {}});
      added.box.begin[0] = block;
      added.box.end[0] = block + 1;
      for (int axis = 0; axis < Rank; ++axis) {
        const std::int64_t ratio = tables.levels[0].scale[axis] / tables.levels[entry.level].scale[axis];
        added.origin[axis] = widths[axis] == 0 ? 0 : entry.box.begin[axis];
        added.width[axis] = widths[axis] == 0 ? std::numeric_limits<int>::max() : widths[axis] * ratio;
      }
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
BoxLists<Rank> list_boxes(const MeshTables<Rank>& tables, const Coordinates<Rank, std::int64_t>& widths,
                          const Box<Rank, std::int64_t>& windows, Storage& storage) {
  std::vector<WindowedBox<Rank>> boxes = windowed_boxes(tables, widths);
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
  for (const auto& listed : boxes) {
    const std::int64_t overlap = divide_up(listed.box.size(), windows_over(listed).size());
    weighted_overlaps += static_cast<double>(overlap) * static_cast<double>(listed.box.size());
    for_each_list(listed, [&](std::int64_t list) {
      ++starts[list];
      lists.longest = std::max(lists.longest, cells[list] += overlap);
    });
  }
  lists.usual_overlap =
      static_cast<std::int64_t>(weighted_overlaps / static_cast<double>(tables.counted.cells));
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
