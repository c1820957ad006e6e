#pragma once

#include <cstdint>
#include <vector>

namespace blockfold::formats {

/// Holds a number for each axis, for any number of axes. The last axis varies fastest.
using Shape = std::vector<std::int64_t>;

/// Describes a box of cells.
struct Slab {
  /// The indices of the first cell.
  Shape begin;
  /// The number of cells along each axis.
  Shape count;

  /// Returns whether both members are equal.
  bool operator==(const Slab&) const = default;
};

/// Returns the product of the sizes in `shape`, or the largest `int64_t` if the product would overflow.
std::int64_t cells_in(const Shape& shape);

}  // namespace blockfold::formats
