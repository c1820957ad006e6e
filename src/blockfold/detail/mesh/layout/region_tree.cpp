#include <blockfold/detail/mesh/layout/region_tree.hpp>

#include <algorithm>
#include <array>

namespace blockfold::detail::layout {
namespace {

constexpr int leaf_items = 8;

}  // namespace

RegionTree::RegionTree(const std::vector<Region>& regions) {
  items_.reserve(regions.size());
  for (const Region& region : regions) items_.push_back({region, static_cast<int>(items_.size())});
  if (!items_.empty()) build(0, static_cast<int>(items_.size()));
}

// NOLINTNEXTLINE(misc-no-recursion): each call halves the items.
void RegionTree::build(int begin, int end) {
  Region bounds = items_[begin].region;
  Point last_corner = bounds.begin;
  std::array<double, axes> extents{};
  for (int item = begin; item < end; ++item) {
    const Region& region = items_[item].region;
    for (int axis = 0; axis < axes; ++axis) {
      bounds.begin[axis] = std::min(bounds.begin[axis], region.begin[axis]);
      bounds.end[axis] = std::max(bounds.end[axis], region.end[axis]);
      last_corner[axis] = std::max(last_corner[axis], region.begin[axis]);
      extents[axis] += static_cast<double>(region.extent(axis));
    }
  }
  const std::size_t node = nodes_.size();
  nodes_.push_back({bounds, begin, end, 0});
  if (end - begin > leaf_items) {
    // The halves overlap least where the corners spread furthest for the regions' size, so long thin regions
    // are parted across their length.
    const auto spread = [&](int axis) {
      return static_cast<double>(last_corner[axis] - bounds.begin[axis]) / extents[axis];
    };
    int widest = 0;
    for (int axis = 1; axis < axes; ++axis) widest = spread(axis) > spread(widest) ? axis : widest;
    const int middle = begin + (end - begin) / 2;
    std::nth_element(
        items_.begin() + begin, items_.begin() + middle, items_.begin() + end,
        [widest](const Item& a, const Item& b) { return a.region.begin[widest] < b.region.begin[widest]; });
    build(begin, middle);
    build(middle, end);
  }
  nodes_[node].next = static_cast<int>(nodes_.size());
}

void RegionTree::find(const Region& query, std::vector<int>& found) const {
  for (int at = 0; at < std::ssize(nodes_);) {
    const Node& node = nodes_[at];
    const bool meets = node.bounds.meets(query);
    for (int item = node.begin; meets && node.next == at + 1 && item < node.end; ++item) {
      if (items_[item].region.meets(query)) found.push_back(items_[item].number);
    }
    at = meets ? at + 1 : node.next;
  }
}

}  // namespace blockfold::detail::layout
