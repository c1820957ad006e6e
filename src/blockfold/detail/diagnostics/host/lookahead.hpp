#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace blockfold::detail::diagnostics {

/// The memory of the next tile's variables. Each step on this tile prefetches an equal part of it, so that
/// memory is busy all the while, and is never asked for more than it can deliver.
class Lookahead {
 public:
  void clear() {
    ranges_.clear();
    next_ = 0;
    bytes_ = 0;
  }

  void add(std::span<const std::byte> memory) {
    if (memory.empty()) return;
    ranges_.push_back(memory);
    bytes_ += memory.size();
  }

  /// Prefetches the next of so many parts.
  void prefetch_one_of(std::size_t parts) {
    constexpr std::size_t line_bytes = 64;
    if (next_ == ranges_.size()) return;
    for (std::size_t lines = bytes_ / line_bytes / parts + 1; lines > 0 && next_ < ranges_.size(); --lines) {
      std::span<const std::byte>& rest = ranges_[next_];
      __builtin_prefetch(rest.data());
      if (rest.size() > line_bytes) {
        rest = rest.subspan(line_bytes);
      } else {
        ++next_;
      }
    }
  }

 private:
  std::vector<std::span<const std::byte>> ranges_;
  std::size_t next_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace blockfold::detail::diagnostics
