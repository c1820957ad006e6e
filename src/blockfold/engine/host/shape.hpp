#pragma once

#include <array>
#include <cstdint>

namespace blockfold::detail::host {

inline constexpr int max_rank = 8;

/// The extents of a domain in the order of its traversal, slowest first.
struct Shape {
  int rank = 0;
  std::array<std::int64_t, max_rank> extents{};
  /// Whether that is the reverse of index order.
  bool reversed = false;

  std::int64_t row_cells() const { return extents[rank - 1]; }

  /// The position in index order of the cell that has this place in the traversal.
  std::int64_t position(std::int64_t place) const {
    if (!reversed) return place;
    std::int64_t result = 0;
    for (int axis = rank - 1; axis > 0; --axis) {
      result = result * extents[axis] + place % extents[axis];
      place /= extents[axis];
    }
    return result * extents[0] + place;
  }
};

}  // namespace blockfold::detail::host
