#include <blockfold/mesh/layout/region.hpp>

#include <algorithm>

namespace blockfold::detail::layout {
namespace {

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

/// Every hole spans the region on the axes before `Along`.
template <int Along>
std::vector<Region> cut(const Region& region, const std::vector<Region>& holes) {
  if (holes.empty()) return {region};
  std::vector<Region> parts;
  if constexpr (Along < axes) {
    std::vector<std::int64_t> edges{region.begin[Along], region.end[Along]};
    for (const Region& hole : holes) edges.insert(edges.end(), {hole.begin[Along], hole.end[Along]});
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());

    std::vector<Region> in_slab;
    for (std::size_t edge = 1; edge < edges.size(); ++edge) {
      Region slab = region;
      slab.begin[Along] = edges[edge - 1];
      slab.end[Along] = edges[edge];
      in_slab.clear();
      std::ranges::copy_if(holes, std::back_inserter(in_slab),
                           [&](const Region& hole) { return hole.meets(slab); });
      const std::vector<Region> section = cut<Along + 1>(slab, in_slab);
      if (section.size() == 1) append(parts, section[0], Along);
      // Index order takes all the parts of one layer before any of the next.
      for (std::int64_t layer = slab.begin[Along]; section.size() > 1 && layer < slab.end[Along]; ++layer) {
        for (Region part : section) {
          part.begin[Along] = layer;
          part.end[Along] = layer + 1;
          append(parts, part, Along);
        }
      }
    }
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

std::vector<Region> subtract(const Region& region, const std::vector<Region>& holes) {
  if (region.empty()) return {};
  std::vector<Region> inside;
  for (const Region& hole : holes) {
    if (const Region part = hole.clipped(region); !part.empty()) inside.push_back(part);
  }
  return cut<0>(region, inside);
}

}  // namespace blockfold::detail::layout
