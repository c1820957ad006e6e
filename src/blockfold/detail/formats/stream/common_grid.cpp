#include <blockfold/detail/formats/stream/common_grid.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include <blockfold/detail/formats/shapes.hpp>

// A part of one side that is nowhere finer than the other becomes a block as it is, so that the reads stay
// large. The remaining cells go by pairs of parts. A cell may reach into several pairs, and belongs to the
// one that has its lowest corner.

namespace blockfold::formats::detail {
namespace {

/// Consecutive cells of one side.
struct Lead {
  int side;
  Interval cells;
};

/// The coarser cells where two intervals meet, or nothing if some do not nest.
std::optional<std::vector<Lead>> leads_of(const std::array<Interval, 2>& pair, int preferred) {
  for (const int side : {preferred, 1 - preferred}) {
    if (pair[side].holds(pair[1 - side])) return {{{side, pair[side].meeting(pair[1 - side])}}};
  }
  std::vector<Lead> leads;
  const std::int64_t end = std::min(pair[0].upper(), pair[1].upper());
  for (std::int64_t mark = std::max(pair[0].lower(), pair[1].lower()); mark < end;) {
    std::array<Interval, 2> cells = pair;
    for (Interval& cell : cells) {
      cell.end = cell.face_from(mark + 1);
      cell.begin = cell.end - 1;
    }
    int side = leads.empty() ? preferred : leads.back().side;
    if (!cells[side].holds(cells[1 - side])) side = 1 - side;
    if (!cells[side].holds(cells[1 - side])) return std::nullopt;
    if (leads.empty() || leads.back().side != side) leads.push_back({side, cells[side]});
    leads.back().cells.end = cells[side].end;
    mark = cells[side].upper();
  }
  return leads;
}

/// In marks. It wraps round, which does not harm a test of equality.
std::uint64_t shared_measure(const Intervals& a, const Intervals& b) {
  std::uint64_t measure = 1;
  for (std::size_t axis = 0; axis < a.size(); ++axis)
    measure *= std::min(a[axis].upper(), b[axis].upper()) - std::max(a[axis].lower(), b[axis].lower());
  return measure;
}

/// Some cells of a line, with what the lines of a grid have.
Line part_of(const Line& whole, const Interval& cells, const Grid& grid) {
  const auto part = [&](bool is_wanted, const std::vector<double>& all) {
    if (!is_wanted || all.empty()) return std::vector<double>();
    return std::vector(all.begin() + cells.begin, all.begin() + cells.end);
  };
  const auto face = [&](std::int64_t index) {
    if (!grid.has_positions || whole.positions.empty()) return static_cast<double>(whole.first + index);
    double coordinate = whole.lower;
    for (std::int64_t cell = 0; cell < index; ++cell) coordinate = 2 * whole.positions[cell] - coordinate;
    return index == whole.cells ? whole.upper : coordinate;
  };
  return {whole.first + cells.begin,
          cells.cells(),
          whole.ratio,
          face(cells.begin),
          face(cells.end),
          part(grid.has_positions || !grid.is_mesh, whole.positions),
          part(grid.has_factors, whole.factors)};
}

std::string no_nesting(const Grid& grid, int axis) {
  return "their cells do not nest along " + name_of_axis(grid, axis);
}

}  // namespace

CommonGrid::CommonGrid(const Field& a, const Field& b, const Tolerance& tolerance) {
  mismatch_ = build(a, b, tolerance);
}

std::string CommonGrid::build(const Field& a, const Field& b, const Tolerance& tolerance) {
  const int rank = a.grid->rank();
  if (rank != b.grid->rank()) return "their numbers of axes differ";
  if (differ_in_geometry(*a.grid, *b.grid)) return "their geometries differ";
  for (const Field* const field : {&a, &b}) {
    if (std::ranges::any_of(field->grid->extents, &Extent::is_staggered))
      return "values on faces are compared only on the same faces";
  }
  if (std::string why = RuledGrid::rule(sides_, a, b, tolerance); !why.empty()) return why;
  std::array<Shape, 2> coarsest;
  for (int axis = 0; axis < rank; ++axis) {
    for (const int side : {0, 1}) coarsest[side].push_back(sides_[side].coarsest_cells(axis));
  }
  preferred_ = cells_in(coarsest[1]) < cells_in(coarsest[0]) ? 1 : 0;
  grid_->axes = a.grid->axes;
  gives_.resize(rank);
  field_.sizes = field_.ghosts = Shape(rank);
  std::string why = add_blocks();
  for (int side = 0; why.empty() && side < 2; ++side) why = check_side(side);
  if (!why.empty()) return why;
  describe();
  field_.name = a.name;
  field_.type = "float64";
  field_.grid = grid_;
  return "";
}

CommonGrid::Origin CommonGrid::origin_of(int side, int part, int axis, const Interval& cells) const {
  const Grid& grid = sides_[side].grid();
  const std::int64_t block = sides_[side].parts()[part].block;
  return {side, grid.line_number(block, axis), cells, grid.levels[block]};
}

int CommonGrid::coarser_of(const std::array<Intervals, 2>& pair) const {
  for (const int side : {preferred_, 1 - preferred_}) {
    if (std::ranges::equal(pair[side], pair[1 - side], &Interval::holds)) return side;
  }
  return -1;
}

std::string CommonGrid::add_blocks() {
  std::array<std::vector<bool>, 2> is_whole;
  for (const int side : {0, 1}) is_whole[side].assign(sides_[side].parts().size(), true);
  std::vector<std::array<int, 2>> pairs;
  for (int first = 0; first < std::ssize(sides_[0].parts()); ++first) {
    std::array<Intervals, 2> pair{sides_[0].intervals(first), {}};
    for (const int second : sides_[1].parts_meeting(pair[0])) {
      pair[1] = sides_[1].intervals(second);
      const int coarser = coarser_of(pair);
      if (coarser != 0) is_whole[0][first] = false;
      if (coarser != 1) is_whole[1][second] = false;
      pairs.push_back({first, second});
    }
  }
  for (const int side : {0, 1}) {
    for (int part = 0; part < std::ssize(is_whole[side]); ++part) {
      if (!is_whole[side][part]) continue;
      std::vector<Origin> origins;
      for (const Interval& cells : sides_[side].intervals(part))
        origins.push_back(origin_of(side, part, static_cast<int>(origins.size()), cells));
      add_block(origins);
    }
  }
  for (const std::array<int, 2>& parts : pairs) {
    if (is_whole[0][parts[0]] || is_whole[1][parts[1]]) continue;
    std::string why = add_pair(parts, {sides_[0].intervals(parts[0]), sides_[1].intervals(parts[1])});
    if (!why.empty()) return why;
  }
  return "";
}

std::string CommonGrid::add_pair(const std::array<int, 2>& parts, const std::array<Intervals, 2>& pair) {
  const int coarser = coarser_of(pair);
  std::vector<std::vector<Origin>> choices(grid_->rank());
  Shape counts;
  for (int axis = 0; axis < grid_->rank(); ++axis) {
    const auto leads = leads_of({pair[0][axis], pair[1][axis]}, coarser >= 0 ? coarser : preferred_);
    if (!leads) return no_nesting(sides_[0].grid(), axis);
    for (auto [side, cells] : *leads) {
      if (cells.lower() < pair[1 - side][axis].lower()) ++cells.begin;
      if (cells.cells() > 0) choices[axis].push_back(origin_of(side, parts[side], axis, cells));
    }
    counts.push_back(std::ssize(choices[axis]));
  }
  std::vector<Origin> origins;
  for (std::int64_t block = 0; block < cells_in(counts); ++block) {
    origins.clear();
    for (const std::int64_t choice : cell_at(block, counts))
      origins.push_back(choices[origins.size()][choice]);
    add_block(origins);
  }
  return "";
}

void CommonGrid::add_block(const std::vector<Origin>& origins) {
  for (int axis = 0; axis < grid_->rank(); ++axis) {
    const Origin& origin = origins[axis];
    const auto [entry, is_new] = known_.try_emplace(
        {axis, origin.side, origin.line, origin.cells.begin, origin.cells.end}, origins_.size());
    if (is_new) origins_.push_back(origin);
    grid_->line_numbers.push_back(entry->second);
    gives_[axis][origin.side] = true;
    field_.sizes[axis] = std::max(field_.sizes[axis], origin.cells.cells());
  }
  grid_->levels.push_back(origins.back().level);
}

/// Each of the side's cells must lie in one common cell, and together they must fill them all.
std::string CommonGrid::check_side(int side) {
  const RuledGrid& ruled = sides_[side];
  constexpr const char* uncovered = "their blocks, or those that are allocated, do not cover the same space";
  Shape unused;
  for (const RuledGrid::Part& part : ruled.parts()) unused.push_back(cells_in(part.box.count));
  for (std::int64_t block = 0; block < grid_->blocks(); ++block) {
    const Intervals own = intervals(block);
    std::uint64_t empty = shared_measure(own, own);
    const std::vector<int> parts = ruled.parts_meeting(own);
    std::int64_t surplus = -1;
    for (const Interval& cells : own) surplus *= cells.cells();
    for (const int part : parts) {
      const Intervals theirs = ruled.intervals(part);
      std::int64_t cells = 1;
      for (int axis = 0; axis < grid_->rank(); ++axis) {
        if (!own[axis].holds(theirs[axis])) return no_nesting(sides_[0].grid(), axis);
        cells *= theirs[axis].meeting(own[axis]).cells();
      }
      unused[part] -= cells;
      surplus += cells;
      empty -= shared_measure(own, theirs);
    }
    if (empty != 0 || parts.empty()) return uncovered;
    averages_[side] = averages_[side] || surplus > 0;
  }
  if (std::ranges::min(unused) < 0) return "their cells do not nest";
  return std::ranges::max(unused) > 0 ? uncovered : "";
}

/// It has what all the sides have that gave it cells.
void CommonGrid::describe() {
  Grid& grid = *grid_;
  grid.extents.resize(grid.rank());
  grid.has_positions = grid.has_factors = true;
  for (const int side : {0, 1}) {
    if (std::ranges::count(origins_, side, &Origin::side) == 0) continue;
    const Grid& given = sides_[side].grid();
    if (!grid.is_mesh) {
      grid.axes = given.axes;
      grid.geometry = given.geometry;
      grid.metric = given.metric;
    }
    // Bounds must know of positions that fall or repeat.
    for (int axis = 0; given.has_dimensions() && axis < grid.rank(); ++axis) {
      grid.extents[axis] = given.extent(axis);
      grid.extents[axis].cells.reset();
    }
    grid.is_mesh = grid.is_mesh || given.is_mesh;
    grid.has_positions = grid.has_positions && given.has_positions;
    grid.has_factors = grid.has_factors && given.has_factors;
    if (grid.doubt.empty()) grid.doubt = given.doubt;
  }
  for (const Origin& origin : origins_)
    grid.lines.push_back(part_of(sides_[origin.side].grid().lines[origin.line], origin.cells, grid));
  grid.find_coarsest();
}

bool CommonGrid::has_mixed_indices(int axis) const {
  return gives_[axis][0] && gives_[axis][1] &&
         sides_[0].coarsest_cells(axis) != sides_[1].coarsest_cells(axis);
}

Intervals CommonGrid::intervals(std::int64_t block) const {
  Intervals all;
  all.reserve(grid_->rank());
  for (int axis = 0; axis < grid_->rank(); ++axis)
    all.push_back(origins_[grid_->line_number(block, axis)].cells);
  return all;
}

}  // namespace blockfold::formats::detail
