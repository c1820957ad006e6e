#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace blockfold::detail::diagnostics {

/// The memory of the next tile's variables. The operations on this tile share out the prefetching of it, so
/// that memory is busy while they compute.
class Lookahead {
 public:
  void clear() {
    ranges_.clear();
    next_ = 0;
  }

  void add(std::span<const std::byte> memory) {
    if (!memory.empty()) ranges_.push_back(memory);
  }

  /// The next part, which is empty once all have been taken.
  std::span<const std::byte> take(std::size_t most_bytes) {
    if (next_ == ranges_.size()) return {};
    std::span<const std::byte>& rest = ranges_[next_];
    const auto part = rest.first(std::min(rest.size(), most_bytes));
    rest = rest.subspan(part.size());
    if (rest.empty()) ++next_;
    return part;
  }

 private:
  std::vector<std::span<const std::byte>> ranges_;
  std::size_t next_ = 0;
};

}  // namespace blockfold::detail::diagnostics
