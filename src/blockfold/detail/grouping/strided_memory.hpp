#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <blockfold/detail/domain/shape.hpp>

namespace blockfold::detail {

/// The bytes that the cells of an array take up.
struct StridedMemory {
  /// In bytes, which are never negative.
  struct Axis {
    std::int64_t stride;
    std::int64_t extent;
  };

  const void* first = nullptr;
  std::int64_t cell_bytes = 0;
  int rank = 0;
  /// One more than a field has, for its components.
  std::array<Axis, host::max_rank + 1> axes{};

  void add_axis(std::int64_t stride, std::int64_t extent) { axes[rank++] = {stride, extent}; }
};

/// Whether they share a byte. Arrays that interleave, such as two variables of one View, do not.
bool overlap(const StridedMemory& a, const StridedMemory& b);

}  // namespace blockfold::detail
