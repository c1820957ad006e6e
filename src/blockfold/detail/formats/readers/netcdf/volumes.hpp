#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <blockfold/detail/formats/readers/netcdf/variables.hpp>

namespace blockfold::formats::detail::netcdf {

/// Finds the volumes of variables' cells: an area, times the thickness of the levels if they have bounds.
class Volumes {
 public:
  /// What a variable's attributes say of its volumes. Variables with the same dimensions and the same recipe
  /// share a grid.
  struct Recipe {
    /// A field of areas, or null.
    std::shared_ptr<const Field> measure;
    /// Whether that has volumes instead.
    bool has_thickness = false;
    /// Why a measure that `cell_measures` names is not used, or "".
    std::string lack;
    double radius = 0;

    auto operator<=>(const Recipe&) const = default;
  };

  /// It adds to the remarks. Those that describe other variables must have their grids.
  Volumes(const Variables& variables, std::vector<std::string>& remarks)
      : variables_(&variables), remarks_(&remarks) {}

  Recipe recipe_for(const Member& member, const std::vector<Role>& roles);

  /// Sets a grid's geometry, and its factors, its measure or its doubt. `axes` has the values along each
  /// axis.
  void measure(const Recipe& recipe, const std::vector<CoordinateValues>& axes, Grid& grid);

 private:
  void find_measure(const Member& member, const std::string& kind, Recipe& recipe);
  void find_corners(const Member& member, Recipe& recipe);
  /// Returns why it cannot, or "".
  std::string measure_sphere(double radius, const std::vector<CoordinateValues>& axes, Grid& grid);
  void measure_levels(const std::vector<CoordinateValues>& axes, Grid& grid);
  void remark(const std::string& text);

  const Variables* variables_;
  std::vector<std::string>* remarks_;
  /// By the variable of areas, or by those of the coordinates and the radius.
  std::map<std::tuple<const Member*, const Member*, double>, std::shared_ptr<const Field>> measures_;
  /// How many more areas may be kept in memory.
  std::int64_t room_ = 1 << 23;
};

}  // namespace blockfold::formats::detail::netcdf
