#include <blockfold/detail/formats/readers/leaves.hpp>

#include <cstddef>
#include <utility>

namespace blockfold::formats::detail {

Leaves::Cover Leaves::cover() const {
  std::vector<blockfold::detail::layout::TreeLevel> tree(most_levels + 1);
  for (int level = 0; level <= most_levels; ++level) {
    for (int axis = 0; axis < 3; ++axis)
      tree[level].blocks[axis] = roots[axis] == 0 ? 1 : roots[axis] << level;
  }
  for (std::size_t block = 0; block < levels.size(); ++block)
    tree[levels[block]].leaves.push_back(
        {locations[3 * block], locations[3 * block + 1], locations[3 * block + 2]});
  return cover_of(std::move(tree));
}

}  // namespace blockfold::formats::detail
