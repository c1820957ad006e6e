#include <blockfold/detail/formats/readers/flash_tree.hpp>

#include <algorithm>
#include <cmath>
#include <map>

namespace blockfold::formats::detail {
namespace {

/// The two ends of each block along each axis.
class Boxes {
 public:
  explicit Boxes(const Stored& stored) : ends_(stored.all<double>()), axes_(stored.shape()[1]) {}

  const double* operator()(std::int64_t block, int axis) const { return &ends_[2 * (block * axes_ + axis)]; }

  /// Whether a block shares its lower or its upper end with its parent, as far as floats can show.
  bool share_end(std::int64_t parent, std::int64_t child, int axis, std::int64_t end) const {
    const double* const outer = (*this)(parent, axis);
    return std::fabs((*this)(child, axis)[end] - outer[end]) <=
           (outer[1] - outer[0]) / 4 + 0x1p-20 * std::fabs(outer[end]);
  }

 private:
  std::vector<double> ends_;
  std::int64_t axes_;
};

/// The roots tile the domain, so along an axis their number is that of the lower ends before theirs.
void place_roots(const Boxes& boxes, std::span<const std::int64_t> roots, int rank,
                 std::vector<std::int64_t>& locations) {
  for (int axis = 0; axis < rank; ++axis) {
    std::multimap<double, std::int64_t> in_order;
    for (const std::int64_t root : roots) in_order.emplace(boxes(root, axis)[0], root);
    std::int64_t location = -1;
    double next = 0;
    for (const auto& [lower, root] : in_order) {
      if (location < 0 || lower > next) {
        ++location;
        next = (lower + boxes(root, axis)[1]) / 2;
      }
      locations[3 * root + axis] = location;
    }
  }
}

}  // namespace

std::vector<std::int64_t> locations_from_tree(const File& file, const Stored& boxes,
                                              std::span<const int> levels, int rank) {
  // A row of "gid" has a block's neighbours, its parent, and then its children with x fastest. They count
  // from 1.
  const std::int64_t blocks = std::ssize(levels);
  const std::int64_t first_child = 2 * rank + 1;
  const std::int64_t children = std::int64_t{1} << rank;
  const auto [coarsest, finest] = std::ranges::minmax(levels);
  if (!file.has("gid") || coarsest == finest || finest - coarsest > 40) return {};
  const Stored table = Stored::dataset(file, "gid");
  if (table.shape() != Shape{blocks, first_child + children}) return {};
  const auto tree = table.all<std::int64_t>();

  std::vector<std::int64_t> placed;
  for (std::int64_t block = 0; block < blocks; ++block) {
    if (levels[block] == coarsest) placed.push_back(block);
  }
  std::vector<std::int64_t> locations(3 * blocks, 0);
  const Boxes ends(boxes);
  place_roots(ends, placed, rank, locations);
  if (std::ranges::max(locations) >= 1 << 20) return {};
  std::vector<bool> has_parent(blocks);
  for (std::size_t next = 0; next < placed.size(); ++next) {
    const std::int64_t parent = placed[next];
    for (std::int64_t corner = 0; corner < children; ++corner) {
      const std::int64_t number = tree[parent * table.shape()[1] + first_child + corner];
      if (number < 1) continue;
      const std::int64_t child = number - 1;
      if (child >= blocks || levels[child] != levels[parent] + 1 || has_parent[child]) return {};
      has_parent[child] = true;
      for (int axis = 0; axis < rank; ++axis) {
        const std::int64_t is_upper = corner >> axis & 1;
        if (!ends.share_end(parent, child, axis, is_upper)) return {};
        locations[3 * child + axis] = 2 * locations[3 * parent + axis] + is_upper;
      }
      placed.push_back(child);
    }
  }
  return std::ssize(placed) == blocks ? locations : std::vector<std::int64_t>();
}

}  // namespace blockfold::formats::detail
