#pragma once

#include <cstdint>
#include <vector>

namespace blockfold::formats {

/// A number for each axis, of any rank. The last axis is the fastest.
using Shape = std::vector<std::int64_t>;

/// A box of cells.
struct Slab {
  Shape begin;
  Shape count;

  bool operator==(const Slab&) const = default;
};

/// The product of the sizes, or the largest `int64_t` if that is less.
std::int64_t cells_in(const Shape& shape);

}  // namespace blockfold::formats
