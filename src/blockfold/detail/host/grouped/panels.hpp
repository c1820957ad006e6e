#pragma once

#include <algorithm>
#include <cstdint>

#include <blockfold/detail/domain/shape.hpp>

namespace blockfold::detail::host {

/// Cuts the outputs into panels, whose states fit in the cache together. Each is a run of their numbers, and
/// also a box of their indices.
class Panels {
 public:
  /// There is at least one output.
  Panels(const Shape& outputs, std::int64_t capacity) {
    int axis = outputs.rank - 1;
    std::int64_t inner = 1;
    for (; axis > 0 && outputs.extents[axis] <= capacity / inner; --axis) inner *= outputs.extents[axis];
    line_ = inner * outputs.extents[axis];
    size_ = std::min(capacity / inner * inner, line_);
    per_line_ = (line_ + size_ - 1) / size_;
    count_ = per_line_;
    while (axis > 0) count_ *= outputs.extents[--axis];
  }

  std::int64_t count() const { return count_; }
  std::int64_t most_outputs() const { return size_; }

  /// A panel's first output, or for one past the last panel the number of outputs.
  std::int64_t first(std::int64_t panel) const {
    return panel / per_line_ * line_ + panel % per_line_ * size_;
  }

 private:
  /// The outputs that have the same indices on the axes before the one that is cut.
  std::int64_t line_;
  std::int64_t size_;
  std::int64_t per_line_;
  std::int64_t count_;
};

}  // namespace blockfold::detail::host
