#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <blockfold/detail/mesh/layout/tree.hpp>

namespace blockfold::formats::detail {

/// The blocks of a mesh that stores only its leaves, and whose levels halve the cells. Lists are in the order
/// x1, x2, x3.
struct Leaves {
  static constexpr int most_levels = 30;
  using Cover = blockfold::detail::layout::Cover;

  /// How many blocks of level 0 span the domain, up to 2^30. It is 0 for an axis that levels do not divide.
  std::array<std::int64_t, 3> roots{};
  /// From 0 to `most_levels`.
  std::vector<std::int64_t> levels;
  /// Three for each block. They are inside the domain, and 0 along an axis that levels do not divide.
  std::vector<std::int64_t> locations;

  /// A format with no count of its blocks has only this to show that some are lost.
  Cover cover() const;
};

}  // namespace blockfold::formats::detail
