#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/mesh/geometry.hpp>

#include "cli/model/shapes.hpp"

namespace cli {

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

  /// With no coordinates, a cell is at its index.
  double position(std::int64_t index) const {
    return positions.empty() ? static_cast<double>(first + index) : positions[index];
  }
};

struct Coordinate {
  /// "x" or "theta", or with no coordinates the number of the axis.
  std::string name;
  bool is_angle = false;

  bool operator==(const Coordinate&) const = default;
};

/// Where the cells of a field are. A plain array is one block with no coordinates.
struct Grid {
  /// In the order of the indices.
  std::vector<Coordinate> axes;
  /// As the file names it.
  std::string geometry;
  bool is_mesh = false;
  bool has_positions = false;
  bool has_factors = false;
  /// Why a mesh has no volumes that can be trusted, or "".
  std::string doubt;
  /// The share of a coordinate that was lost in storing it.
  double epsilon = 0x1p-53;

  std::vector<Line> lines;
  /// For each block, and in it for each axis.
  std::vector<int> line_numbers;
  /// For each block, as the file numbers them.
  std::vector<int> levels;
  /// Of the blocks that count.
  int coarsest = 0;
  /// For the blocks that are not counted whole, the parts that are.
  std::map<std::int64_t, std::vector<Slab>> parts;

  static Grid of_array(const Shape& sizes);

  int rank() const { return static_cast<int>(axes.size()); }
  std::int64_t blocks() const { return std::ssize(levels); }
  int line_number(std::int64_t block, int axis) const { return line_numbers[block * rank() + axis]; }
  const Line& line(std::int64_t block, int axis) const { return lines[line_number(block, axis)]; }
  bool is_left_out(std::int64_t block) const;

  /// The parts of a block that count, in its own indices.
  std::vector<Slab> counted(std::int64_t block) const;

  /// The lowest and the highest coordinate of the blocks that count.
  std::pair<double, double> span(int axis) const;

  void find_coarsest();

  /// Sets the doubt, if there is none, where a cell's volume is too large or too small for a double.
  void check_range_of_volumes();
};

/// With no geometry they are x1, x2 and x3.
std::vector<Coordinate> coordinates_of(std::optional<blockfold::Geometry> geometry, int rank);

/// A cell, by its block and its indices there.
struct Site {
  std::int64_t block;
  Shape cell;
};

/// Whether `a` wins a tie: by its position, in the order of the axes, and then by its block.
bool precedes(const Grid& grid, const Site& a, const Site& b);

}  // namespace cli
