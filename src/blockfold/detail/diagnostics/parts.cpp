#include <blockfold/detail/diagnostics/parts.hpp>

#include <algorithm>
#include <string>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/mesh/layout/measures.hpp>

namespace blockfold::detail::diagnostics {
namespace {

/// The shares are those of a mesh whose only block is the line.
std::vector<double> find_shares(const Plan& plan, const Scale& scale, const Line& line,
                                const std::vector<double>& faces) {
  const Parts parts(plan, scale, line);
  std::vector<double> shares(line.cells * parts.split, 1);
  if (parts.split == 1) return shares;

  const int axis = plan.rank() <= layout::axes ? layout::axes - plan.rank() + scale.axis : layout::axes - 1;
  layout::Domain domain{std::min(plan.rank(), layout::axes), {Axis(), Axis(), Axis()}, plan.layout.geometry};
  domain.along[axis] = plan.layout.coordinates[scale.axis].axis.value_or(Axis());
  layout::Block block;
  block.box.begin[axis] = line.first - parts.origin;
  block.box.end[axis] = block.box.begin[axis] + line.cells;
  while (domain.along[axis].cells(block.level) < domain.along[axis].cells() * line.ratio) ++block.level;
  std::vector<layout::Faces> own(1);
  own[0][axis] = faces;
  const layout::Layout mesh(domain, {block}, {0, 1}, 0, std::move(own), Ranks());
  std::int64_t part = block.box.begin[axis] * parts.split;
  for (double& share : shares) {
    share = volume_share(mesh, 0, axis, scale.level, part, part + 1);
    ++part;
  }
  return shares;
}

}  // namespace

Parts::Parts(const Plan& plan, const Scale& scale, const Line& line)
    : origin(plan.layout.coordinates[scale.axis].first * line.ratio),
      split(std::max<std::int64_t>(scale.ratio / line.ratio, 1)),
      joined(std::max<std::int64_t>(line.ratio / scale.ratio, 1)) {
  if (line.ratio * split == scale.ratio * joined && line.first >= origin &&
      line.first - origin + line.cells <= scale.bins / scale.ratio * line.ratio)
    return;
  fail("Diagnostics", "cells " + std::to_string(line.first) + " to " +
                          std::to_string(line.first + line.cells - 1) + " at a refinement of " +
                          std::to_string(line.ratio) + " do not fit the " + std::to_string(scale.bins) +
                          " cells of " + show(plan.layout.coordinates[scale.axis].name) + " on level " +
                          std::to_string(scale.level));
}

const std::vector<double>& Shares::of(const Plan& plan, int scale, const Line& line) {
  std::vector<double> faces;
  if (line.faces != nullptr) faces.assign(line.faces, line.faces + line.cells + 1);
  std::vector<double>& shares = known_[{scale, line.first, line.cells, line.ratio, faces}];
  if (shares.empty()) shares = find_shares(plan, plan.scales[scale], line, faces);
  return shares;
}

}  // namespace blockfold::detail::diagnostics
