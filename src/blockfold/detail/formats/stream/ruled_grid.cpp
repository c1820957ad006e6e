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

bool descends(const Line& line) { return line.positions.front() > line.positions.back(); }

/// A line's faces times `sign`, which makes them increase. They follow from the middles of the cells. Where
/// the positions are not those, the faces are taken to be halfway between them.
std::vector<double> faces_of_line(const Line& line, double sign, const Slack& slack) {
  std::vector<double> faces = line.own_faces;
  for (double& face : faces) face *= sign;
  if (std::ssize(faces) == line.cells + 1) return faces;
  const double lower = std::min(sign * line.lower, sign * line.upper);
  const double upper = std::max(sign * line.lower, sign * line.upper);
  const auto middle = [&](std::int64_t index) { return sign * line.positions[index]; };
  faces.assign(line.cells + 1, lower);
  for (std::int64_t index = 0; index < line.cells; ++index)
    faces[index + 1] = middle(index) + (middle(index) - faces[index]);

  // Rounded positions of even cells would pass their errors on from face to face.
  const double width = (upper - lower) / static_cast<double>(line.cells);
  bool is_even = true;
  for (std::int64_t index = 0; is_even && index < line.cells; ++index) {
    const double error = std::fabs(lower + (static_cast<double>(index) + 0.5) * width - middle(index));
    is_even = error <= std::min(slack.for_width(0) / 8, width / 1000);
  }
  if (is_even || !(std::fabs(faces.back() - upper) <= slack.for_width(0))) {
    for (std::int64_t index = 1; index < line.cells; ++index)
      faces[index] = std::midpoint(middle(index - 1), middle(index));
  }
  faces.back() = upper;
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
  const auto any_descends = [&](const RuledGrid& one) {
    return std::ranges::any_of(one.lines_[axis],
                               [&](int number) { return descends(one.grid_->lines[number]); });
  };
  const double sign = std::ranges::any_of(ruled, any_descends) ? -1 : 1;
  std::vector<LooseFace> all;
  for (RuledGrid& one : ruled) {
    for (const int number : one.lines_[axis]) {
      const Line& line = one.grid_->lines[number];
      if (sign < 0 && line.cells > 1 && !descends(line)) return "they run in opposite directions along ";
      const std::vector<double> faces = faces_of_line(line, sign, slack);
      std::vector<std::int64_t>& table = one.rulers_[axis][number].table;
      table.resize(faces.size());
      for (std::int64_t index = 0; index <= line.cells; ++index) {
        const auto width = [&](std::int64_t cell) { return faces[cell + 1] - faces[cell]; };
        const double least =
            std::min(width(std::max<std::int64_t>(index - 1, 0)), width(std::min(index, line.cells - 1)));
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
    const std::string why = std::ranges::all_of(ruled, is_placed)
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
