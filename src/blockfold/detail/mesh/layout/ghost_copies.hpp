#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <blockfold/detail/mesh/layout/layout.hpp>

namespace blockfold::detail::layout {

/// Some ghosts of one block that are interior cells of another on its level.
struct GhostCopy {
  int to;
  int from;
  /// In the indices of `to`.
  Region ghosts;
  /// What to add for those of `from`.
  Point shift;
};

/// Both ends of a message list its copies in the same order, and each list is in the order of the other
/// ranks.
struct RemoteCopies {
  std::vector<GhostCopy> sends;
  std::vector<GhostCopy> receives;
};

/// Gives `local` each copy between two of this process's blocks, and returns the rest that it takes part in.
/// No ghost is in two copies.
RemoteCopies plan_ghost_copies(const Layout& layout, const Point& staggered, const Point& ghosts,
                               const std::function<void(const GhostCopy&)>& local);

}  // namespace blockfold::detail::layout
