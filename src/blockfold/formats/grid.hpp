#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/formats/packing.hpp>
#include <blockfold/formats/shape.hpp>
#include <blockfold/mesh/axis.hpp>
#include <blockfold/mesh/geometry.hpp>

namespace blockfold::formats {

struct Field;

/// The interior cells along one axis of a block. Blocks that are in line share one.
struct Line {
  /// The index of its first cell on its level.
  std::int64_t first = 0;
  std::int64_t cells = 0;
  /// How many of them make a cell of the coarsest level.
  std::int64_t ratio = 1;
  /// The coordinates of its two ends.
  double lower = 0;
  double upper = 0;
  /// Each is empty if the grid has none. A cell's volume is the product of its factors.
  std::vector<double> positions;
  std::vector<double> factors;
  /// Empty unless the block has faces of its own in place of the domain's.
  std::vector<double> own_faces{};

  /// With no coordinates, a cell is at its index.
  double position(std::int64_t index) const {
    return positions.empty() ? static_cast<double>(first + index) : positions[index];
  }
};

/// What an axis measures.
struct Coordinate {
  /// "x" or "theta", or with no coordinates the number of the axis.
  std::string name;
  bool is_angle = false;

  bool operator==(const Coordinate&) const = default;
};

/// The whole domain along one axis.
struct Extent {
  /// Its cells on the root level and on finer ones, if they are known.
  std::optional<Axis> cells{};
  /// The index of the first of those on the root level.
  std::int64_t first = 0;
  /// How many cells of the coarsest level that counts make one of the root level.
  std::int64_t ratio = 1;
  /// Whether the values are on the faces along it.
  bool is_staggered = false;
  /// The file's number for it, if the file's fields share axes as netCDF's do, and otherwise -1. The
  /// positions along such an axis may be in any order.
  int dimension = -1;
  /// Whether the positions fall, so that the first index is the last of `cells`.
  bool is_reversed = false;
  /// Whether it counts the steps in time. Fields can be compared at different times.
  bool is_time = false;
  /// For a longitude, after how much the positions repeat. Otherwise 0.
  double period = 0;
  /// That of the positions along a dimension, to which the ends of a range are rounded.
  Precision precision{};
};

/// Where the cells of a field are. A plain array is one block with no coordinates.
struct Grid {
  /// In the order of the indices.
  std::vector<Coordinate> axes;
  std::vector<Extent> extents;
  /// As the file names it, and as blockfold does if it is known.
  std::string geometry;
  std::optional<Geometry> metric;
  bool is_mesh = false;
  bool has_positions = false;
  bool has_factors = false;
  /// If the volumes are no product along the axes, a field that has them. It is repeated along the dimensions
  /// that it lacks, and multiplied by the factors of any line that has some.
  std::shared_ptr<const Field> measure;
  /// Why a mesh has no volumes that can be trusted, or "".
  std::string doubt;
  /// The share of a coordinate that was lost in storing it.
  double epsilon = 0x1p-53;

  std::vector<Line> lines;
  /// For each block, and in it for each axis.
  std::vector<int> line_numbers;
  /// For each block, as the file numbers them.
  std::vector<int> levels;
  /// The file's number for the level that diagnostics call 0.
  int root = 0;
  /// Of the blocks that count.
  int coarsest = 0;
  /// For the blocks that are not counted whole, the parts that are. Neither of their ends decreases along the
  /// first axis.
  std::map<std::int64_t, std::vector<Slab>> parts;

  static Grid of_array(const Shape& sizes);

  int rank() const { return static_cast<int>(axes.size()); }
  std::int64_t blocks() const { return std::ssize(levels); }
  int line_number(std::int64_t block, int axis) const { return line_numbers[block * rank() + axis]; }
  const Line& line(std::int64_t block, int axis) const { return lines[line_number(block, axis)]; }
  const Extent& extent(int axis) const { return extents[axis]; }
  bool has_dimensions() const { return !extents.empty() && extents.back().dimension >= 0; }
  bool is_left_out(std::int64_t block) const;

  /// Whether the two have a dimension in common, but at different places among their axes.
  bool crosses(const Grid& other) const;

  /// How `evaluate` spells a coordinate. The last three indices of an array are z, y and x, as a View's are.
  std::string name_in_text(int axis) const;

  /// The parts of a block that count, in its own indices.
  std::vector<Slab> counted(std::int64_t block) const;

  /// What lies in a box of those. It is quick even if the block has very many.
  std::vector<Slab> counted(std::int64_t block, const Slab& box) const;

  /// The lowest and the highest coordinate of the blocks that count.
  std::pair<double, double> span(int axis) const;

  void find_coarsest();

  /// Sets the doubt, if there is none, where a cell's volume is too large or too small for a double.
  void check_range_of_volumes();
};

/// With no geometry they are x1, x2 and x3.
std::vector<Coordinate> coordinates_of(std::optional<Geometry> geometry, int rank);

/// A cell, by its block and its indices there.
struct Site {
  std::int64_t block;
  Shape cell;
};

}  // namespace blockfold::formats
