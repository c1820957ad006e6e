#pragma once

#include <array>
#include <cstdint>
#include <vector>

// The layout of a mesh is worked out once, without Kokkos, in three dimensions. A mesh of lower rank has
// leading axes of one cell.

namespace blockfold::detail::layout {

inline constexpr int axes = 3;

using Point = std::array<std::int64_t, axes>;

inline std::int64_t divide_down(std::int64_t total, std::int64_t size) {
  return total / size - (total % size < 0 ? 1 : 0);
}

struct Region {
  Point begin{0, 0, 0};
  Point end{1, 1, 1};

  bool operator==(const Region&) const = default;

  bool empty() const { return end[0] <= begin[0] || end[1] <= begin[1] || end[2] <= begin[2]; }
  std::int64_t extent(int axis) const { return end[axis] - begin[axis]; }
  std::int64_t size() const { return extent(0) * extent(1) * extent(2); }

  bool meets(const Region& other) const {
    for (int axis = 0; axis < axes; ++axis) {
      if (end[axis] <= other.begin[axis] || other.end[axis] <= begin[axis]) return false;
    }
    return true;
  }

  Region shifted(const Point& by, int sign = 1) const;
  Region grown(const Point& below, const Point& above) const;
  Region scaled(const Point& by) const;
  Region clipped(const Region& bounds) const;
};

/// In index order, taking some parts in turn visits their cells in that order. That can need a part for each
/// row. In either order, the parts' ends never decrease along the first axis that has several cells.
enum class Order : std::uint8_t { index, any };

/// What is left of a region without the holes, which may overlap.
std::vector<Region> subtract(const Region& region, const std::vector<Region>& holes,
                             Order order = Order::index);

}  // namespace blockfold::detail::layout
