#pragma once

#include <array>
#include <cstdint>

namespace blockfold::detail::host {

inline constexpr int max_rank = 8;

/// The extents of a domain in the order of its traversal, slowest first.
struct Shape {
  int rank = 0;
  std::array<std::int64_t, max_rank> extents{};
};

}  // namespace blockfold::detail::host
