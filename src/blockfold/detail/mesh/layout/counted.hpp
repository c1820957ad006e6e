#pragma once

#include <vector>

#include <blockfold/detail/mesh/layout/layout.hpp>

namespace blockfold::detail::layout {

/// Which of two blocks on one level a value that they share belongs to: the one that has it at the lower end
/// of a periodic axis, and otherwise the one that begins last.
bool has_priority(const Layout& layout, const Layout::Neighbour& a, const Layout::Neighbour& b);

/// The parts of a block that a reduction takes, in its own indices and in the given order. `staggered` is 1
/// for an axis whose values are on faces, and otherwise 0. A place that blocks of several levels hold is
/// counted by the finest. Throws if blocks overlap in a way that would count something twice.
std::vector<Region> counted_regions(const Layout& layout, int block, const Point& staggered,
                                    Order order = Order::index);

}  // namespace blockfold::detail::layout
