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

/// Describes the interior cells along one axis of a block. Blocks that have the same cells along that axis
/// may share one line.
struct Line {
  /// The global index of the first cell, on the block's level.
  std::int64_t first = 0;
  /// The number of cells.
  std::int64_t cells = 0;
  /// The number of these cells that make one cell of the level `Grid::coarsest`.
  std::int64_t ratio = 1;
  /// The coordinate of the lower end.
  double lower = 0;
  /// The coordinate of the upper end.
  double upper = 0;
  /// The coordinate of each cell. It is empty if the axis has no coordinates.
  std::vector<double> positions;
  /// Each cell's factor of its volume, which is the product of such factors over the axes. It is empty if the
  /// line has none.
  std::vector<double> factors;
  /// The coordinates of the cells' faces, if the block has its own in place of the domain's. Otherwise it is
  /// empty.
  std::vector<double> own_faces{};

  /// Returns the coordinate of the line's cell `index`, counted from 0. If the axis has no coordinates, it
  /// returns the cell's global index.
  double position(std::int64_t index) const {
    return positions.empty() ? static_cast<double>(first + index) : positions[index];
  }
};

/// Says what an axis measures.
struct Coordinate {
  /// The name of the coordinate, such as "x" or "theta". An axis with no name has its number here.
  std::string name;
  /// Whether the coordinate is not a length but, for example, an angle. `radius` leaves such axes out.
  bool is_angle = false;

  /// Returns whether both members are equal.
  bool operator==(const Coordinate&) const = default;
};

/// Describes the whole domain along one axis.
struct Extent {
  /// The cells on the root level, `Grid::root`, and on finer ones. It is empty if they are not known.
  std::optional<Axis> cells{};
  /// The global index of the first of those cells on the root level.
  std::int64_t first = 0;
  /// The number of cells of the level `Grid::coarsest` that make one cell of the root level.
  std::int64_t ratio = 1;
  /// Whether the values are on the faces along this axis, and not at the cells' centres.
  bool is_staggered = false;
  /// The file's number for this axis, if its fields share axes, as netCDF's variables share dimensions.
  /// Otherwise it is -1. The positions along a dimension may be in any order.
  int dimension = -1;
  /// Whether the positions decrease, so that the first index is the last cell of `cells`.
  bool is_reversed = false;
  /// Whether the axis counts steps in time. A comparison does not require its positions to agree.
  bool is_time = false;
  /// The interval after which the positions repeat, if the axis is a longitude. Otherwise it is 0.
  double period = 0;
  /// The precision in which a dimension's positions are stored. The ends of `Bounds` are rounded to it.
  Precision precision{};
};

/// Says where the cells of a field are. A plain array is one block with no coordinates. A cell *counts* if
/// reductions take it, which they do not if, for example, finer cells cover it.
struct Grid {
  /// The coordinate along each axis, in the order of the indices.
  std::vector<Coordinate> axes;
  /// The whole domain along each axis, in the same order.
  std::vector<Extent> extents;
  /// The name of the coordinate system, as the file gives it.
  std::string geometry;
  /// The coordinate system as a `Geometry`. It is empty if blockfold does not know the system.
  std::optional<Geometry> metric;
  /// Whether the cells are those of a mesh, and not of a plain array.
  bool is_mesh = false;
  /// Whether the grid is a mesh whose cells have coordinates.
  bool has_positions = false;
  /// Whether the lines have `factors` whose product is a cell's volume.
  bool has_factors = false;
  /// A field that holds the cells' volumes, if they are not a product of factors along the axes, or else
  /// null. It is repeated along the dimensions that it lacks, and multiplied by the factors of any line that
  /// has some.
  std::shared_ptr<const Field> measure;
  /// The reason why the mesh has no volumes that can be trusted. It is empty if there is no such reason.
  std::string doubt;
  /// The largest relative error with which the file stores a coordinate.
  double epsilon = 0x1p-53;

  /// The lines of all the blocks. Use `line` to find that of a block and an axis.
  std::vector<Line> lines;
  /// The index in `lines` for each block and each axis, with the axis varying fastest.
  std::vector<int> line_numbers;
  /// The level of each block, as the file numbers the levels.
  std::vector<int> levels;
  /// The file's number for the root level, which diagnostics call level 0.
  int root = 0;
  /// The file's number for the coarsest level on which any cell counts.
  int coarsest = 0;
  /// The boxes of cells that count, by block number, for each block that is not counted whole. From one box
  /// to the next, neither the beginning nor the end decreases along the first axis.
  std::map<std::int64_t, std::vector<Slab>> parts;

  /// Returns the grid of a plain array that has `sizes` cells along its axes.
  static Grid of_array(const Shape& sizes);

  /// Returns the number of axes.
  int rank() const { return static_cast<int>(axes.size()); }
  /// Returns the number of blocks.
  std::int64_t blocks() const { return std::ssize(levels); }
  /// Returns the index in `lines` of the line of `block` along `axis`.
  int line_number(std::int64_t block, int axis) const { return line_numbers[block * rank() + axis]; }
  /// Returns the line of `block` along `axis`.
  const Line& line(std::int64_t block, int axis) const { return lines[line_number(block, axis)]; }
  /// Returns the whole domain along `axis`.
  const Extent& extent(int axis) const { return extents[axis]; }
  /// Returns whether the axes are dimensions that the file's fields share, as in netCDF.
  bool has_dimensions() const { return !extents.empty() && extents.back().dimension >= 0; }
  /// Returns whether none of the cells of `block` counts.
  bool is_left_out(std::int64_t block) const;

  /// Returns whether this grid and `other` have a dimension in common, but at different axes.
  bool crosses(const Grid& other) const;

  /// Returns the name that a text for `evaluate` uses for the coordinate along `axis`. The last three indices
  /// of a plain array are z, y and x, as a View's are, and any earlier ones are axis0, axis1 and so on.
  std::string name_in_text(int axis) const;

  /// Returns the boxes of cells that count in `block`, in the block's own indices.
  std::vector<Slab> counted(std::int64_t block) const;

  /// Returns the parts of those boxes that lie within `box`. It searches by bisection along the first axis,
  /// so it suits a block with very many boxes.
  std::vector<Slab> counted(std::int64_t block, const Slab& box) const;

  /// Returns the lowest and the highest coordinate along `axis` of the blocks in which any cell counts.
  std::pair<double, double> span(int axis) const;

  /// Sets `coarsest` from `levels` and `parts`. It is for the library's readers.
  void find_coarsest();

  /// Sets `doubt`, if it is empty and a cell's volume is too large or too small for a double. It is for the
  /// library's readers.
  void check_range_of_volumes();
};

/// Returns the coordinates of a grid of `rank` axes, at most three, in `geometry`. They are in the order of
/// the indices, so x, r or x1 is last. With no geometry their names are x1, x2 and x3.
std::vector<Coordinate> coordinates_of(std::optional<Geometry> geometry, int rank);

/// Identifies one cell of a grid.
struct Site {
  /// The number of the cell's block.
  std::int64_t block;
  /// The cell's indices in that block, counted from its first interior cell.
  Shape cell;
};

}  // namespace blockfold::formats
