#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <blockfold/detail/mesh/layout/region_tree.hpp>

#include <blockfold/formats/compare.hpp>

// The faces of two grids as whole numbers, the marks. Faces that coincide have the same mark, so whether one
// cell lies in another is decided without rounding, whatever the levels and the spacing.

namespace blockfold::formats::detail {

inline bool differ_in_geometry(const Grid& a, const Grid& b) {
  return a.has_positions && b.has_positions && a.axes != b.axes;
}

/// How far two grids' coordinates along an axis may differ. It is the precision that they were stored in, and
/// the user's tolerance.
class Slack {
 public:
  Slack(const Grid& a, const Grid& b, int axis, const Tolerance& tolerance);

  /// No tolerance moves a cell by more than a hundredth of its width.
  double for_width(double width) const { return rounding_ + std::min(tolerated_, width / 100); }

 private:
  double rounding_;
  double tolerated_;
};

/// The marks of a line's faces, which increase. An array may be too long for a table, and has even steps.
struct Ruler {
  std::int64_t first = 0;
  std::int64_t step = 0;
  std::vector<std::int64_t> table{};
  /// Of the cells, in coordinates, if there is a table.
  std::vector<double> widths{};

  std::int64_t face(std::int64_t index) const { return table.empty() ? first + index * step : table[index]; }
};

/// The cells of a line from `begin` to before `end`.
struct Interval {
  const Ruler* ruler;
  std::int64_t begin;
  std::int64_t end;

  std::int64_t cells() const { return end - begin; }
  std::int64_t face(std::int64_t index) const { return ruler->face(index); }
  std::int64_t lower() const { return face(begin); }
  std::int64_t upper() const { return face(end); }

  /// The first of its faces that is not below a mark, or else the last.
  std::int64_t face_from(std::int64_t mark) const;

  /// Those of its cells that meet another's.
  Interval meeting(const Interval& other) const;

  /// Whether each of another's cells that meets it lies in one of its own.
  bool holds(const Interval& other) const;
};

/// An interval for each axis.
using Intervals = std::vector<Interval>;

/// The cells that a field has, with a ruler for each line.
class RuledGrid {
 public:
  /// A box of cells that count, in a block that is allocated.
  struct Part {
    std::int64_t block;
    Slab box;
  };

  /// Rules two fields of one rank, which must outlive the results. Returns why it cannot, or "".
  static std::string rule(std::array<RuledGrid, 2>& ruled, const Field& a, const Field& b,
                          const Tolerance& tolerance);

  const Grid& grid() const { return *grid_; }

  /// In the order of the blocks.
  const std::vector<Part>& parts() const { return parts_; }
  Intervals intervals(int part) const;

  /// The parts that meet a box, in order.
  std::vector<int> parts_meeting(const Intervals& box) const;

  /// How many cells of the coarsest level span an axis.
  std::int64_t coarsest_cells(int axis) const { return coarsest_cells_[axis]; }

 private:
  void find_parts(const Field& field);
  void plant_tree();
  static std::string rule_by_index(std::array<RuledGrid, 2>& ruled, int axis);
  static std::string rule_by_position(std::array<RuledGrid, 2>& ruled, int axis, const Slack& slack);

  const Grid* grid_ = nullptr;
  std::vector<Part> parts_;
  /// For each axis: the numbers of its lines, and the index on the coarsest level at which they begin.
  std::vector<std::vector<int>> lines_;
  Shape coarsest_first_;
  Shape coarsest_cells_;
  /// By the axis, and then by the number of the line.
  std::vector<std::vector<Ruler>> rulers_;
  blockfold::detail::layout::RegionTree tree_;
};

/// As a message has it: "x", or "axis 0".
std::string name_of_axis(const Grid& grid, int axis);

}  // namespace blockfold::formats::detail
