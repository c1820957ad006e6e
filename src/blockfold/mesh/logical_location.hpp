#pragma once

#include <cstdint>
#include <iterator>
#include <vector>

namespace blockfold {

/// A block's place in a tree of equal blocks, for `Mesh::from_tree`.
struct LogicalLocation {
  /// The block's level in the tree. The blocks of the unrefined grid are on the tree's root level.
  int level = 0;
  /// How many blocks of that level come before this one along the last index, i.
  std::int64_t lx1 = 0;
  /// The same count along j. It is 0 in a 1-D run.
  std::int64_t lx2 = 0;
  /// The same count along k. It is 0 in a 1-D or 2-D run.
  std::int64_t lx3 = 0;
};

namespace detail {

template <class Locations>
std::vector<LogicalLocation> to_locations([[maybe_unused]] const Locations& locations) {
  std::vector<LogicalLocation> all;
  if constexpr (requires { std::begin(locations)->lx3(); }) {
    for (const auto& own : locations) all.push_back({own.level(), own.lx1(), own.lx2(), own.lx3()});
  } else if constexpr (requires { std::begin(locations)->lx3; }) {
    for (const auto& own : locations) all.push_back({own.level, own.lx1, own.lx2, own.lx3});
  } else {
    static_assert(sizeof(Locations) == 0,
                  "blockfold::Mesh::from_tree: the locations must be a container of structs that have level, "
                  "lx1, lx2 and lx3; pass a pointer as std::span(pointer, count)");
  }
  return all;
}

}  // namespace detail
}  // namespace blockfold
