#include <blockfold/detail/formats/readers/netcdf/volumes.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

#include <blockfold/detail/formats/readers/netcdf/polygons.hpp>

namespace blockfold::formats::detail::netcdf {
namespace {

/// In metres.
constexpr double earth_radius = 6371000;

constexpr std::int64_t most_corners = 64;

/// An axis with no coordinates needs a factor of 1 for each cell.
constexpr std::int64_t most_unit_factors = 1 << 20;

/// Whether a variable has all the dimensions of another, in the same order and with the same sizes.
bool spans(const Member& member, const Member& part) {
  const std::vector<Dimension>& wanted = part.variable->dimensions;
  std::size_t found = 0;
  for (std::size_t axis = 0; axis < member.field->sizes.size() && found < wanted.size(); ++axis) {
    if (member.variable->dimensions[axis].id == wanted[found].id &&
        member.field->sizes[axis] == part.field->sizes[found])
      ++found;
  }
  return found == wanted.size();
}

int axis_with(Role role, const std::vector<CoordinateValues>& axes) {
  const auto found = std::ranges::find(axes, role, &CoordinateValues::role);
  return found != axes.end() ? static_cast<int>(found - axes.begin()) : -1;
}

}  // namespace

Volumes::Recipe Volumes::recipe_for(const Member& member, const std::vector<Role>& roles) {
  Recipe recipe;
  recipe.radius = earth_radius;
  if (const Member* const mapping = variables_->named_by(member, "grid_mapping")) {
    const std::optional<AttributeValue> own =
        variables_->library().attribute(*mapping->variable, "earth_radius");
    if (own && own->numbers.size() == 1 && own->numbers[0] > 0)
      recipe.radius = static_cast<double>(own->numbers[0].real());
  }
  find_measure(member, "volume", recipe);
  recipe.has_thickness = recipe.measure != nullptr;
  if (!recipe.measure) find_measure(member, "area", recipe);
  if (!recipe.measure && std::ranges::count(roles, Role::latitude) == 0) find_corners(member, recipe);
  return recipe;
}

void Volumes::find_measure(const Member& member, const std::string& kind, Recipe& recipe) {
  const std::string text = variables_->library().text(*member.variable, "cell_measures");
  const std::size_t key = text.find(kind + ':');
  std::string name;
  if (key == std::string::npos || !(std::istringstream(text.substr(key + kind.size() + 1)) >> name)) return;
  const Member* const found = variables_->find(name, member);
  if (found == nullptr || !spans(member, *found)) {
    recipe.lack =
        "the cell measure " + name + (found == nullptr ? " is not in this file" : " has other dimensions");
    return;
  }
  std::shared_ptr<const Field>& known = measures_[{found, nullptr, 0}];
  if (!known) known = std::make_shared<Field>(*found->field);
  recipe.measure = known;
}

void Volumes::find_corners(const Member& member, Recipe& recipe) {
  std::map<Role, const Member*> angles;
  std::map<Role, double> units;
  for (const std::string& name : variables_->words(member, "coordinates")) {
    const Member* const found = variables_->find(name, member);
    if (found == nullptr || found->field->sizes.empty() || !spans(member, *found)) continue;
    Description description = variables_->describe(*found);
    const bool is_radians = description.units.starts_with("rad");
    if (is_radians) description.units.clear();
    angles[description.role()] = found;
    units[description.role()] = is_radians ? 1 : std::numbers::pi / 180;
  }
  const Member* const latitude = angles[Role::latitude];
  const Member* const longitude = angles[Role::longitude];
  if (latitude == nullptr || longitude == nullptr || !spans(*latitude, *longitude)) return;
  const Member* const north = variables_->bounds_of(*latitude);
  const Member* const east = variables_->bounds_of(*longitude);
  if (north == nullptr || east == nullptr || north->field->sizes != east->field->sizes ||
      units[Role::latitude] != units[Role::longitude])
    return;
  if (const std::int64_t corners = north->field->sizes.back(); corners < 3 || corners > most_corners) return;

  std::shared_ptr<const Field>& known = measures_[{latitude, longitude, recipe.radius}];
  if (!known) {
    const std::int64_t cells = cells_in(latitude->field->sizes);
    if (cells > room_)
      return remark("the bounds of " + latitude->field->name +
                    " give no areas, because the limit is 2^23 cells");
    room_ -= cells;
    known = std::make_shared<Field>(areas_within(
        variables_->library(), {*north, *east, units[Role::latitude]}, recipe.radius, *latitude->field));
  }
  recipe.measure = known;
}

void Volumes::measure(const Recipe& recipe, const std::vector<CoordinateValues>& axes, Grid& grid) {
  grid.measure = recipe.measure;
  grid.geometry = axis_with(Role::latitude, axes) >= 0 ? "latitude-longitude"
                  : !grid.measure                      ? "unknown"
                  : grid.measure->sizes.size() == 1    ? "unstructured"
                                                       : "curvilinear";
  if (!grid.measure) grid.doubt = measure_sphere(recipe.radius, axes, grid);
  if (!grid.doubt.empty()) {
    if (!recipe.lack.empty()) grid.doubt = recipe.lack + ", and " + grid.doubt;
    return;
  }
  if (!recipe.lack.empty())
    remark(recipe.lack + ", so the volumes come from " +
           (grid.measure ? grid.measure->name : "the coordinates"));
  if (!recipe.has_thickness) measure_levels(axes, grid);
  if (!grid.measure) grid.check_range_of_volumes();
}

std::string Volumes::measure_sphere(double radius, const std::vector<CoordinateValues>& axes, Grid& grid) {
  const int latitude = axis_with(Role::latitude, axes);
  const int longitude = axis_with(Role::longitude, axes);
  if (latitude < 0) return "a field has no axis of latitudes, nor the areas or the corners of its cells";
  if (std::ranges::any_of(grid.lines, [](const Line& line) {
        return line.positions.empty() && line.cells > most_unit_factors;
      }))
    return "an axis has more than 2^20 cells";
  for (const Coordinate& axis : grid.axes) {
    if (longitude < 0 && Description{axis.name, "", "", "", ""}.role() == Role::longitude)
      return "the axis " + axis.name + " has no coordinates in degrees east";
  }
  // A zonal mean stands for the whole of each circle.
  const bool is_zonal =
      longitude < 0 || (axes[longitude].positions.size() == 1 && axes[longitude].bounds.empty());
  std::map<int, std::vector<double>> factors{{latitude, {}}};
  if (!is_zonal) factors[longitude] = {};
  for (auto& [axis, own] : factors) {
    if (!axes[axis].positions.empty()) own = axes[axis].factors();
    if (own.empty())
      return "the coordinates of an axis of " + std::string(axis == latitude ? "latitudes" : "longitudes") +
             " do not give its cells' widths";
  }
  for (double& factor : factors[latitude]) factor *= radius * radius * (is_zonal ? 2 * std::numbers::pi : 1);
  std::string guessed;
  for (const auto& [axis, own] : factors) {
    if (axes[axis].bounds.empty()) guessed += (guessed.empty() ? "" : " and ") + grid.axes[axis].name;
  }
  if (!guessed.empty())
    remark("there are no usable bounds for " + guessed +
           ", so the areas are of cells that meet halfway between their coordinates");
  for (int axis = 0; axis < grid.rank(); ++axis) {
    Line& line = grid.lines[axis];
    line.factors = factors.contains(axis) ? std::move(factors[axis]) : std::vector<double>(line.cells, 1);
  }
  grid.has_factors = true;
  return "";
}

void Volumes::measure_levels(const std::vector<CoordinateValues>& axes, Grid& grid) {
  const int axis = axis_with(Role::vertical, axes);
  if (axis < 0) return;
  if (!axes[axis].bounds.empty()) {
    grid.lines[axis].factors = axes[axis].factors();
  } else if (grid.lines[axis].cells > 1) {
    remark("there are no usable bounds for " + grid.axes[axis].name +
           ", so each of its levels counts by its area alone");
  }
}

void Volumes::remark(const std::string& text) {
  if (std::ranges::count(*remarks_, text) == 0) remarks_->push_back(text);
}

}  // namespace blockfold::formats::detail::netcdf
