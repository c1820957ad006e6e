#include <blockfold/detail/mesh/layout/region.hpp>

#include <algorithm>
#include <utility>

namespace blockfold::detail::layout {
namespace {

/// Merging pays only for more holes than this, across more slabs than this.
constexpr int few = 32;

/// Joins a part to the one before, if together they are a box that runs along `axis`.
void append(std::vector<Region>& parts, const Region& part, int axis) {
  if (!parts.empty() && parts.back().end[axis] == part.begin[axis]) {
    Region joined = parts.back();
    joined.begin[axis] = part.begin[axis];
    joined.end[axis] = part.end[axis];
    if (joined == part) {
      parts.back().end[axis] = part.end[axis];
      return;
    }
  }
  parts.push_back(part);
}

/// Adds what is left of a slab whose layers all have the parts of `section`.
void append_layers(std::vector<Region>& parts, const std::vector<Region>& section, int axis, Order order) {
  if (section.size() <= 1 || order == Order::any) {
    for (const Region& part : section) append(parts, part, axis);
    return;
  }
  // Index order takes all the parts of one layer before any of the next.
  for (std::int64_t layer = section[0].begin[axis]; layer < section[0].end[axis]; ++layer) {
    for (Region part : section) {
      part.begin[axis] = layer;
      part.end[axis] = layer + 1;
      append(parts, part, axis);
    }
  }
}

std::vector<Region> clipped_to(const Region& bounds, const std::vector<Region>& regions) {
  std::vector<Region> inside;
  inside.reserve(regions.size());
  for (const Region& region : regions) {
    if (const Region part = region.clipped(bounds); !part.empty()) inside.push_back(part);
  }
  return inside;
}

template <int Along>
std::vector<Region> cut(const Region& region, std::vector<Region> holes, Order order);

/// Halves a slab along one axis, as a segment tree does, until each of its holes spans it.
template <int Along>
// NOLINTNEXTLINE(misc-no-recursion): each call halves the edges.
void bisect(const Region& slab, std::vector<Region> holes, Order order, std::vector<Region>& parts) {
  if (std::ranges::find(holes, slab) != holes.end()) return;
  std::vector<std::int64_t> edges;
  const auto spanning_end = std::partition(holes.begin(), holes.end(), [&](const Region& hole) {
    return hole.extent(Along) == slab.extent(Along);
  });
  for (auto hole = spanning_end; hole != holes.end(); ++hole) {
    if (hole->begin[Along] > slab.begin[Along]) edges.push_back(hole->begin[Along]);
    if (hole->end[Along] < slab.end[Along]) edges.push_back(hole->end[Along]);
  }
  if (edges.empty()) return append_layers(parts, cut<Along + 1>(slab, std::move(holes), order), Along, order);
  const auto median = edges.begin() + std::ssize(edges) / 2;
  std::ranges::nth_element(edges, median);

  // Every thinner slab inherits the holes that span this one, so many long holes side by side are first
  // merged, as the complement of their complement.
  if (spanning_end - holes.begin() > few && slab.extent(Along) > few && std::ssize(edges) > few) {
    std::vector<Region> merged =
        cut<Along + 1>(slab, cut<Along + 1>(slab, {holes.begin(), spanning_end}, Order::any), Order::any);
    if (std::ssize(merged) < spanning_end - holes.begin()) {
      merged.insert(merged.end(), spanning_end, holes.end());
      holes = std::move(merged);
    }
  }
  Region lower = slab;
  Region upper = slab;
  lower.end[Along] = upper.begin[Along] = *median;
  for (const Region& half : {lower, upper}) bisect<Along>(half, clipped_to(half, holes), order, parts);
}

/// Every hole lies in the region, and spans it on the axes before `Along`.
template <int Along>
std::vector<Region> cut(const Region& region, std::vector<Region> holes, Order order) {
  if (holes.empty()) return {region};
  std::vector<Region> parts;
  if constexpr (Along + 1 < axes) {
    bisect<Along>(region, std::move(holes), order, parts);
  } else {
    std::ranges::sort(holes, {}, [](const Region& hole) { return hole.begin[Along]; });
    Region rest = region;
    for (const Region& hole : holes) {
      if (hole.begin[Along] > rest.begin[Along]) parts.emplace_back(rest).end[Along] = hole.begin[Along];
      rest.begin[Along] = std::max(rest.begin[Along], hole.end[Along]);
    }
    if (!rest.empty()) parts.push_back(rest);
  }
  return parts;
}

}  // namespace

Region Region::shifted(const Point& by, int sign) const {
  Region result = *this;
  for (int axis = 0; axis < axes; ++axis) {
    result.begin[axis] += sign * by[axis];
    result.end[axis] += sign * by[axis];
  }
  return result;
}

Region Region::grown(const Point& below, const Point& above) const {
  Region result = *this;
  for (int axis = 0; axis < axes; ++axis) {
    result.begin[axis] -= below[axis];
    result.end[axis] += above[axis];
  }
  return result;
}

Region Region::scaled(const Point& by) const {
  Region result = *this;
  for (int axis = 0; axis < axes; ++axis) {
    result.begin[axis] *= by[axis];
    result.end[axis] *= by[axis];
  }
  return result;
}

Region Region::clipped(const Region& bounds) const {
  Region result;
  for (int axis = 0; axis < axes; ++axis) {
    result.begin[axis] = std::max(begin[axis], bounds.begin[axis]);
    result.end[axis] = std::min(end[axis], bounds.end[axis]);
  }
  return result;
}

std::vector<Region> subtract(const Region& region, const std::vector<Region>& holes, Order order) {
  if (region.empty()) return {};
  return cut<0>(region, clipped_to(region, holes), order);
}

}  // namespace blockfold::detail::layout
