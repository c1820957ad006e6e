#include <blockfold/detail/formats/stream/ruled_grid.hpp>

#include <cmath>
#include <numeric>
#include <utility>

namespace blockfold::formats::detail {
namespace {

constexpr std::int64_t highest_mark = std::int64_t{1} << 61;

/// A region has only the last three axes.
blockfold::detail::layout::Region region_of(const Intervals& box) {
  blockfold::detail::layout::Region region;
  for (int turn = 0; turn < std::min<std::int64_t>(std::ssize(box), 3); ++turn) {
    region.begin[turn] = box[box.size() - 1 - turn].lower();
    region.end[turn] = box[box.size() - 1 - turn].upper();
  }
  return region;
}

/// The faces of a line of a mesh's block, which follow from the middles of the cells.
std::vector<double> faces_around(const Line& line) {
  if (std::ssize(line.own_faces) == line.cells + 1) return line.own_faces;
  std::vector<double> faces{line.lower};
  for (const double middle : line.positions) faces.push_back(middle + (middle - faces.back()));
  faces.back() = line.upper;
  return faces;
}

/// In the order of the indices, and negated if they fall. It is empty if the positions have no order.
std::vector<double> rising_faces(const Line& line, const Extent& extent) {
  if (extent.dimension < 0) return faces_around(line);
  // Along a dimension, a position need not be a cell's middle.
  std::vector<double> faces;
  for (std::int64_t index = 0; extent.cells && index <= line.cells; ++index)
    faces.push_back(extent.is_reversed ? -extent.cells->face(line.cells - index) : extent.cells->face(index));
  return faces;
}

/// A face that is waiting for its mark.
struct LooseFace {
  double coordinate;
  /// How far away another may be and still be the same.
  double reach;
  std::int64_t* mark;
};

}  // namespace

Slack::Slack(const Grid& a, const Grid& b, int axis, const Tolerance& tolerance) {
  const auto [lower, upper] = a.span(axis);
  const double size = std::max(std::fabs(lower), std::fabs(upper));
  // With room for the roundings of the codes that computed them.
  rounding_ = std::max({16 * a.epsilon, 16 * b.epsilon, 0x1p-42}) * size;
  tolerated_ = tolerance.absolute + tolerance.relative * size;
}

std::int64_t Interval::face_from(std::int64_t mark) const {
  if (mark <= lower()) return begin;
  if (mark >= upper()) return end;
  if (ruler->table.empty()) return (mark - ruler->first - 1) / ruler->step + 1;
  const auto faces = ruler->table.begin();
  return std::lower_bound(faces + begin, faces + end, mark) - faces;
}

Interval Interval::meeting(const Interval& other) const {
  if (other.upper() <= lower() || upper() <= other.lower()) return {ruler, begin, begin};
  return {ruler, std::max(face_from(other.lower() + 1) - 1, begin), face_from(other.upper())};
}

bool Interval::holds(const Interval& other) const {
  const std::int64_t first = face_from(other.lower());
  // If two even steps land on the other's faces, they all do.
  const bool are_even = ruler->table.empty() && other.ruler->table.empty();
  const std::int64_t last = are_even ? std::min(first + 1, end) : end;
  for (std::int64_t index = first; index <= last && face(index) <= other.upper(); ++index) {
    if (face(index) >= other.lower() && other.face(other.face_from(face(index))) != face(index)) return false;
  }
  return true;
}

void RuledGrid::find_parts(const Field& field) {
  grid_ = field.grid.get();
  lines_.resize(grid_->rank());
  for (std::int64_t block = 0; block < grid_->blocks(); ++block) {
    for (Slab& box : grid_->counted(block)) {
      if (cells_in(box.count) == 0) continue;
      for (int axis = 0; axis < grid_->rank(); ++axis)
        lines_[axis].push_back(grid_->line_number(block, axis));
      if (field.is_allocated(block)) parts_.push_back({block, std::move(box)});
    }
  }
  for (std::vector<int>& numbers : lines_) {
    std::ranges::sort(numbers);
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
    std::int64_t first = highest_mark;
    std::int64_t end = -highest_mark;
    for (const int number : numbers) {
      const Line& line = grid_->lines[number];
      first = std::min(first, line.first / line.ratio);
      end = std::max(end, (line.first + line.cells - 1) / line.ratio + 1);
    }
    coarsest_first_.push_back(first);
    coarsest_cells_.push_back(end - first);
    rulers_.emplace_back(grid_->lines.size());
  }
}

/// With no coordinates, both are taken to divide the same length evenly.
std::string RuledGrid::rule_by_index(std::array<RuledGrid, 2>& ruled, int axis) {
  std::int64_t length = 1;
  for (const RuledGrid& one : ruled) {
    for (const int number : one.lines_[axis]) {
      const Wide cells = Wide{one.coarsest_cells_[axis]} * one.grid_->lines[number].ratio;
      const Wide more =
          cells > highest_mark ? cells : cells / std::gcd(length, static_cast<std::int64_t>(cells));
      if (more > highest_mark / length) return "their cells do not nest along ";
      length *= static_cast<std::int64_t>(more);
    }
  }
  for (RuledGrid& one : ruled) {
    for (const int number : one.lines_[axis]) {
      const Line& line = one.grid_->lines[number];
      const std::int64_t step = length / one.coarsest_cells_[axis] / line.ratio;
      one.rulers_[axis][number] = {(line.first - one.coarsest_first_[axis] * line.ratio) * step, step};
    }
  }
  return "";
}

std::string RuledGrid::rule_by_position(std::array<RuledGrid, 2>& ruled, int axis, const Slack& slack) {
  const auto falls = [&](const RuledGrid& one) { return one.grid_->extent(axis).is_reversed; };
  std::vector<LooseFace> all;
  for (RuledGrid& one : ruled) {
    for (const int number : one.lines_[axis]) {
      const Line& line = one.grid_->lines[number];
      std::vector<double> faces = rising_faces(line, one.grid_->extent(axis));
      if (faces.empty()) return "their coordinates are out of order in ";
      if (!falls(one) && std::ranges::any_of(ruled, falls)) {
        if (line.cells > 1) return "they run in opposite directions along ";
        faces = {-faces[1], -faces[0]};
      }
      std::vector<std::int64_t>& table = one.rulers_[axis][number].table;
      std::vector<double>& widths = one.rulers_[axis][number].widths;
      for (std::int64_t cell = 0; cell < line.cells; ++cell) widths.push_back(faces[cell + 1] - faces[cell]);
      table.resize(faces.size());
      for (std::int64_t index = 0; index <= line.cells; ++index) {
        const double least =
            std::min(widths[std::max<std::int64_t>(index - 1, 0)], widths[std::min(index, line.cells - 1)]);
        if (!(least > 0 && std::isfinite(least))) return "the faces of a cell cannot be told apart in ";
        // Cells may be narrower than the slack, and their two faces must not get one mark.
        all.push_back({faces[index], std::min(slack.for_width(least), least / 4), &table[index]});
      }
    }
  }
  std::ranges::sort(all, {}, &LooseFace::coordinate);
  std::int64_t mark = 0;
  const LooseFace* first = all.data();
  for (const LooseFace& face : all) {
    if (face.coordinate - first->coordinate > std::min(face.reach, first->reach)) {
      first = &face;
      ++mark;
    }
    *face.mark = mark;
  }
  for (const RuledGrid& one : ruled) {
    const auto has = [&](std::int64_t end) {
      return std::ranges::any_of(one.lines_[axis], [&](int number) {
        const std::vector<std::int64_t>& table = one.rulers_[axis][number].table;
        return table.front() == end || table.back() == end;
      });
    };
    if (!has(0) || !has(mark)) return "their domains differ in ";
  }
  return "";
}

std::string RuledGrid::rule(std::array<RuledGrid, 2>& ruled, const Field& a, const Field& b,
                            const Tolerance& tolerance) {
  ruled[0].find_parts(a);
  ruled[1].find_parts(b);
  if (ruled[0].parts_.empty() || ruled[1].parts_.empty()) return "one of them has no cells";
  for (int axis = 0; axis < a.grid->rank(); ++axis) {
    const auto is_placed = [&](const RuledGrid& one) {
      const auto [lower, upper] = one.grid_->span(axis);
      return one.grid_->has_positions && lower != upper &&
             !one.grid_->lines[one.lines_[axis][0]].positions.empty();
    };
    const bool is_time = a.grid->extent(axis).is_time || b.grid->extent(axis).is_time;
    if (is_time && a.sizes[axis] != b.sizes[axis]) return "their numbers of steps in time differ";
    const std::string why = !is_time && std::ranges::all_of(ruled, is_placed)
                                ? rule_by_position(ruled, axis, Slack(*a.grid, *b.grid, axis, tolerance))
                                : rule_by_index(ruled, axis);
    if (!why.empty()) return why + name_of_axis(*a.grid, axis);
  }
  for (RuledGrid& one : ruled) one.plant_tree();
  return "";
}

void RuledGrid::plant_tree() {
  std::vector<blockfold::detail::layout::Region> regions;
  regions.reserve(parts_.size());
  for (int part = 0; part < std::ssize(parts_); ++part) regions.push_back(region_of(intervals(part)));
  tree_ = blockfold::detail::layout::RegionTree(regions);
}

Intervals RuledGrid::intervals(int part) const {
  const auto& [block, box] = parts_[part];
  Intervals all;
  all.reserve(grid_->rank());
  for (int axis = 0; axis < grid_->rank(); ++axis) {
    all.push_back({&rulers_[axis][grid_->line_number(block, axis)], box.begin[axis],
                   box.begin[axis] + box.count[axis]});
  }
  return all;
}

std::vector<int> RuledGrid::parts_meeting(const Intervals& box) const {
  std::vector<int> found;
  tree_.find(region_of(box), found);
  const auto meet = [](const Interval& a, const Interval& b) { return a.meeting(b).cells() > 0; };
  if (box.size() > 3)
    std::erase_if(found, [&](int part) { return !std::ranges::equal(intervals(part), box, meet); });
  std::ranges::sort(found);
  return found;
}

std::string name_of_axis(const Grid& grid, int axis) {
  return (grid.has_positions ? "" : "axis ") + grid.axes[axis].name;
}

}  // namespace blockfold::formats::detail
