#include <blockfold/detail/formats/readers/patches.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <string_view>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/io/mesh_group.hpp>
#include <blockfold/detail/mesh/layout/measures.hpp>

namespace blockfold::formats::detail {
namespace {

using blockfold::detail::describe_number;

/// What codes with embedded boundaries call the share of a cell that is fluid.
constexpr std::array<std::string_view, 4> volume_fractions{"vfrac", "volfrac", "volFrac", "fraction-0"};

std::string numbered_axis(int axis) { return 'x' + std::to_string(layout::axes - axis); }

/// The ratios come from the levels' domains, because files give only those along x.
std::vector<int> ratios_along(const Patches& patches, int axis, const Path& path) {
  std::vector<int> ratios;
  for (std::size_t level = 1; level < patches.levels.size(); ++level) {
    const PatchLevel& coarse = patches.levels[level - 1];
    const layout::Region& fine = patches.levels[level].domain;
    const std::int64_t ratio = fine.extent(axis) / coarse.domain.extent(axis);
    const std::string has =
        "has the domain " + describe_box(fine, patches.rank) + " on level " + std::to_string(level);
    if (ratio < 1 || ratio > 1 << 20 || fine.begin[axis] != ratio * coarse.domain.begin[axis] ||
        fine.end[axis] != ratio * coarse.domain.end[axis])
      path.refuse(has + ", which is no refinement of " + describe_box(coarse.domain, patches.rank));
    if (axis == layout::axes - 1 && coarse.ratio != 0 && coarse.ratio != ratio)
      path.refuse(has + ", which contradicts its ratio of " + std::to_string(coarse.ratio));
    ratios.push_back(static_cast<int>(ratio));
  }
  return ratios;
}

Axis axis_of(const Patches& patches, int axis, const Path& path) {
  const double lower = patches.lower[axis];
  const double upper = patches.upper[axis];
  if (!(lower < upper) || !std::isfinite(upper - lower)) {
    path.refuse("has a domain from " + describe_number(lower) + " to " + describe_number(upper) + " in " +
                numbered_axis(axis) + ", but its ends must be finite and increase");
  }
  std::vector<int> ratios = ratios_along(patches, axis, path);
  const bool is_logarithmic = patches.metric.is_logarithmic && axis == layout::axes - 1;
  const double length = is_logarithmic ? std::log(upper / lower) : upper - lower;
  // With room for a code that computes in floats, or prints six digits.
  const double slack = 1e-5 * (is_logarithmic ? length : std::fabs(lower) + std::fabs(upper));
  for (std::size_t level = 0; level < patches.levels.size(); ++level) {
    const double width = patches.levels[level].widths[axis];
    const std::int64_t cells = patches.levels[level].domain.extent(axis);
    if (std::fabs(width * static_cast<double>(cells) - length) <= slack) continue;
    path.refuse("has " + std::to_string(cells) + " cells of width " + describe_number(width) + " in " +
                numbered_axis(axis) + " on level " + std::to_string(level) + ", but a domain of length " +
                describe_number(length));
  }
  const std::int64_t cells = patches.levels[0].domain.extent(axis);
  const auto radius = [=](double share) { return lower * std::exp(share * length); };
  return blockfold::detail::refined_by_level(
      is_logarithmic ? Axis::mapped(cells, radius) : Axis(cells, lower, upper), std::move(ratios));
}

std::vector<layout::Block> blocks_of(const Patches& patches, const Path& path) {
  std::vector<layout::Block> blocks;
  std::set<std::array<std::int64_t, 4>> lines;
  double line_cells = 0;
  for (int level = 0; level < std::ssize(patches.levels); ++level) {
    const layout::Region& domain = patches.levels[level].domain;
    for (const layout::Region& box : patches.levels[level].boxes) {
      if (box.clipped(domain) != box) {
        path.refuse("has the box " + describe_box(box, patches.rank) + " on level " + std::to_string(level) +
                    ", which is not within the domain " + describe_box(domain, patches.rank));
      }
      blocks.push_back({box.shifted(domain.begin, -1), level});
      for (int axis = patches.first_axis(); axis < layout::axes; ++axis) {
        if (lines.insert({axis, level, box.begin[axis], box.end[axis]}).second)
          line_cells += static_cast<double>(box.extent(axis));
      }
    }
  }
  if (blocks.empty()) path.refuse("has no boxes");
  // Each of those gets a position in memory, and a compressed file can declare far more than it holds.
  if (line_cells > 0x1p21 + static_cast<double>(patches.bytes))
    path.refuse("has boxes whose edges are " + describe_number(line_cells) +
                " cells long in all, and the limit is 2^21 and its size in bytes");
  return blocks;
}

/// Why the domain cannot be in its coordinates, or "".
std::string misfit_of(const layout::Domain& domain) {
  for (int axis = layout::axes - domain.rank; axis < layout::axes; ++axis) {
    const double lower = domain.along[axis].face(0);
    const double upper = domain.along[axis].face(domain.along[axis].cells());
    if (const char* const rule = layout::broken_rule(domain, axis, lower, upper))
      return "its domain is from " + describe_number(lower) + " to " + describe_number(upper) + " in " +
             numbered_axis(axis) + ", but " + rule;
  }
  return "";
}

Grid grid_of_patches(const StoredMesh& mesh, const Path& path) {
  try {
    const layout::Layout blocks(mesh.domain, mesh.blocks, {0, static_cast<int>(mesh.blocks.size())}, 0, {},
                                Ranks());
    return grid_of(mesh, blocks, {});
  } catch (const Error& error) {
    const std::string message = error.what();
    path.refuse("has boxes that make no mesh: " + message.substr(message.find(": ") + 2));
  }
}

void add_remarks(const Patches& patches, Catalogue& contents) {
  if (const layout::Region& domain = patches.levels[0].domain; domain.begin != layout::Point{})
    contents.remarks.push_back("indices are counted from the lower corner of its domain " +
                               describe_box(domain, patches.rank));
  if (const auto found = std::ranges::find_first_of(patches.names, volume_fractions);
      found != patches.names.end())
    contents.remarks.push_back("volumes are those of whole cells; weight by " + *found +
                               " to leave out what an embedded boundary cuts off");
}

}  // namespace

void Patches::set_amrex_metric(std::int64_t number) {
  // AMReX defines its curvilinear coordinates in one and two dimensions.
  metric = number == 0               ? Metric{"cartesian", Geometry::cartesian}
           : number == 1 && rank < 3 ? Metric{"r-z", Geometry::cylindrical_rz}
           : number == 2 && rank < 3 ? Metric{"spherical", Geometry::spherical}
                                     : Metric{"system " + std::to_string(number), std::nullopt};
}

std::string describe_box(const layout::Region& box, int rank) {
  std::string lower;
  std::string upper;
  for (int axis = layout::axes; axis-- > layout::axes - rank;) {
    lower += (lower.empty() ? '(' : ',') + std::to_string(box.begin[axis]);
    upper += (upper.empty() ? '(' : ',') + std::to_string(box.end[axis] - 1);
  }
  return lower + ") " + upper + ')';
}

std::int64_t cells_with_ghosts(const layout::Region& box, const layout::Point& ghosts) {
  const layout::Region grown = box.grown(ghosts, ghosts);
  return cells_in({grown.extent(0), grown.extent(1), grown.extent(2)});
}

Field lay_out(const Patches& patches, const GivenGeometry& geometry, const Path& path, Catalogue& contents) {
  const Metric metric = patches.metric.unless(geometry);
  StoredMesh mesh;
  mesh.domain.rank = patches.rank;
  mesh.domain.geometry = metric.geometry.value_or(Geometry::cartesian);
  for (int axis = patches.first_axis(); axis < layout::axes; ++axis)
    mesh.domain.along[axis] = axis_of(patches, axis, path);
  mesh.blocks = blocks_of(patches, path);
  // Such a domain still has positions, which any geometry gives.
  const std::string misfit = misfit_of(mesh.domain);
  if (!misfit.empty()) mesh.domain.geometry = Geometry::cartesian;

  Grid grid = grid_of_patches(mesh, path);
  grid.axes = coordinates_of(metric.geometry, patches.rank);
  grid.geometry = metric.name;
  grid.metric = metric.geometry;
  if (!misfit.empty()) {
    grid.has_factors = false;
    grid.doubt = misfit;
  } else if (!metric.geometry) {
    grid.doubt = metric.doubt();
  } else if (!patches.doubt.empty()) {
    grid.doubt = patches.doubt;
  }
  add_remarks(patches, contents);

  Field model;
  const layout::Point sizes = blockfold::detail::largest_block(mesh);
  model.sizes.assign(sizes.begin() + patches.first_axis(), sizes.end());
  model.ghosts.resize(patches.rank);
  model.grid = contents.mesh = std::make_shared<Grid>(std::move(grid));
  return model;
}

}  // namespace blockfold::formats::detail
