#include <blockfold/detail/formats/readers/netcdf/grids.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include <blockfold/detail/formats/readers/netcdf/variables.hpp>
#include <blockfold/detail/formats/readers/netcdf/volumes.hpp>
#include <blockfold/detail/formats/stream/limits.hpp>

namespace blockfold::formats::detail::netcdf {
namespace {

/// Grids hold their coordinates in memory, each grid its own.
constexpr std::int64_t most_positions = 1 << 20;
constexpr std::int64_t most_positions_in_all = 1 << 21;

class GridMaker {
 public:
  GridMaker(const std::shared_ptr<const Library>& library, Catalogue& contents)
      : contents_(&contents), variables_(library, contents), volumes_(variables_, contents.remarks) {}

  void place_all() {
    // Coordinates and areas are no fields of a mesh, and must be in place before those that use them.
    const std::set<const Member*> descriptions = find_descriptions();
    for (const Member* const member : descriptions) place(*member, false);
    double most = -1;
    for (const Member& member : variables_.all()) {
      if (descriptions.contains(&member)) continue;
      place(member, true);
      const double cells = declared_bytes(member.field->sizes, 1);
      if (member.field->grid->is_mesh && cells > most) {
        most = cells;
        contents_->mesh = member.field->grid;
      }
    }
    for (int axis = 0; contents_->mesh && axis < contents_->mesh->rank(); ++axis) {
      const std::vector<double>& positions = contents_->mesh->line(0, axis).positions;
      if (contents_->mesh->extent(axis).is_time && positions.size() == 1) contents_->time = positions[0];
    }
  }

 private:
  using Key = std::tuple<std::vector<int>, Shape, std::vector<const Member*>, std::optional<Volumes::Recipe>>;

  std::set<const Member*> find_descriptions() const {
    std::set<const Member*> found;
    for (const Member& member : variables_.all()) {
      if (member.field->sizes.size() == 1 && variables_.coordinate_of(member, 0) == &member)
        found.insert(&member);
      for (const char* const attribute : {"bounds", "climatology", "coordinates", "cell_measures"}) {
        for (const std::string& name : variables_.words(member, attribute)) {
          // A measure may follow its colon with no space.
          const Member* const named = variables_.find(name.substr(name.find(':') + 1), member);
          if (named != nullptr && named != &member) found.insert(named);
        }
      }
    }
    return found;
  }

  void place(const Member& member, bool is_data) {
    Field& field = *member.field;
    std::vector<int> dimensions;
    std::vector<const Member*> coordinates;
    std::vector<Role> roles;
    for (const Dimension& dimension : member.variable->dimensions) {
      const Member* const found = variables_.coordinate_of(member, static_cast<int>(dimensions.size()));
      dimensions.push_back(dimension.id);
      coordinates.push_back(found);
      roles.push_back(found != nullptr ? variables_.describe(*found).role() : Role::other);
    }
    if (dimensions.empty()) return;
    std::optional<Volumes::Recipe> recipe;
    if (is_data) recipe = volumes_.recipe_for(member, roles);
    if (recipe && !recipe->measure && recipe->lack.empty() &&
        std::ranges::count(coordinates, nullptr) == std::ssize(coordinates))
      recipe.reset();

    std::shared_ptr<const Grid>& known = grids_[{dimensions, field.sizes, coordinates, recipe}];
    if (!known) {
      Grid grid = Grid::of_array(field.sizes);
      std::vector<CoordinateValues> axes;
      for (int axis = 0; axis < grid.rank(); ++axis) {
        axes.push_back({roles[axis]});
        add_axis(member.variable->dimensions[axis], coordinates[axis], axis, axes.back(), grid);
      }
      grid.is_mesh = grid.has_positions = recipe.has_value();
      if (recipe) volumes_.measure(*recipe, axes, grid);
      known = std::make_shared<Grid>(std::move(grid));
    }
    field.grid = known;
  }

  void add_axis(const Dimension& dimension, const Member* coordinate, int axis, CoordinateValues& values,
                Grid& grid) {
    Line& line = grid.lines[axis];
    Extent& extent = grid.extents[axis];
    extent.dimension = dimension.id;
    grid.axes[axis].is_angle = values.role != Role::other && values.role != Role::vertical;
    if (coordinate != nullptr && line.cells > 0) {
      // The axis keeps its number for a name, so that no range of coordinates is taken for one of indices.
      if (const std::string problem = read(*coordinate, line.cells, values); !problem.empty()) {
        const std::string remark =
            coordinate->field->name + problem + ", so its axis has only a number and indices";
        if (std::ranges::count(contents_->remarks, remark) == 0) contents_->remarks.push_back(remark);
        return;
      }
      values.place(line, extent);
      const Field& field = *coordinate->field;
      if (!field.packing.is_scaled()) extent.precision = field.precision;
      grid.epsilon = std::max({grid.epsilon, field.precision.epsilon(), field.packing.epsilon});
    }
    if (dimension.name != "volume" && std::ranges::count(grid.axes, dimension.name, &Coordinate::name) == 0)
      grid.axes[axis].name = dimension.name;
  }

  /// Returns why it cannot, or "". In netCDF-4 a variable may have fewer records than its coordinates.
  std::string read(const Member& coordinate, std::int64_t cells, CoordinateValues& values) {
    const std::int64_t stored = coordinate.field->sizes[0];
    if (stored > most_positions || cells > room_) return " has too many values to hold";
    if (stored < cells) return " has missing values";
    std::vector<double> positions = variables_.values_of(coordinate);
    positions.resize(cells);
    if (!std::ranges::all_of(positions, [](double position) { return std::isfinite(position); }))
      return " has missing values";
    room_ -= cells;
    values.positions = std::move(positions);
    const Member* const bounds = variables_.bounds_of(coordinate);
    if (bounds == nullptr || bounds->field->sizes[1] != 2) return "";
    values.bounds = variables_.values_of(*bounds);
    values.bounds.resize(2 * cells);
    if (!values.has_sound_bounds()) values.bounds.clear();
    return "";
  }

  Catalogue* contents_;
  Variables variables_;
  Volumes volumes_;
  std::map<Key, std::shared_ptr<const Grid>> grids_;
  std::int64_t room_ = most_positions_in_all;
};

}  // namespace

void add_grids(const std::shared_ptr<const Library>& library, Catalogue& contents) {
  GridMaker(library, contents).place_all();
}

}  // namespace blockfold::formats::detail::netcdf
