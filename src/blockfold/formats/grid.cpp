#include <blockfold/formats/grid.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <blockfold/detail/formats/shapes.hpp>

namespace blockfold::formats {

Grid Grid::of_array(const Shape& sizes) {
  Grid grid;
  grid.levels = {0};
  for (const std::int64_t cells : sizes) {
    grid.line_numbers.push_back(grid.rank());
    grid.axes.push_back({std::to_string(grid.rank())});
    grid.lines.push_back({0, cells, 1, 0, static_cast<double>(cells), {}, {}});
    grid.extents.emplace_back();
    if (cells > 0 && cells <= std::int64_t{1} << 40)
      grid.extents.back().cells = Axis(cells, 0, static_cast<double>(cells));
  }
  return grid;
}

std::string Grid::name_in_text(int axis) const {
  if (is_mesh || has_dimensions()) return axes[axis].name;
  return rank() - axis <= 3 ? coordinates_of(Geometry::cartesian, 3)[3 - rank() + axis].name
                            : "axis" + std::to_string(axis);
}

bool Grid::crosses(const Grid& other) const {
  for (int axis = 0; axis < std::min(rank(), other.rank()); ++axis) {
    const int dimension = extent(axis).dimension;
    if (dimension >= 0 && other.extent(axis).dimension != dimension &&
        std::ranges::count(other.extents, dimension, &Extent::dimension) > 0)
      return true;
  }
  return false;
}

bool Grid::is_left_out(std::int64_t block) const {
  const auto found = parts.find(block);
  return found != parts.end() && found->second.empty();
}

std::vector<Slab> Grid::counted(std::int64_t block) const {
  if (const auto found = parts.find(block); found != parts.end()) return found->second;
  Slab whole{Shape(rank()), Shape(rank())};
  for (int axis = 0; axis < rank(); ++axis) whole.count[axis] = line(block, axis).cells;
  return {whole};
}

std::vector<Slab> Grid::counted(std::int64_t block, const Slab& box) const {
  const auto end_of = [](const Slab& slab, int axis) { return slab.begin[axis] + slab.count[axis]; };
  std::vector<Slab> inside;
  const auto add = [&](const Slab& part) {
    for (int axis = 0; axis < rank(); ++axis) {
      if (std::min(end_of(part, axis), end_of(box, axis)) <= std::max(part.begin[axis], box.begin[axis]))
        return;
    }
    inside.push_back(detail::common(part, box));
  };
  const auto found = parts.find(block);
  if (found == parts.end()) {
    add(counted(block)[0]);
    return inside;
  }
  const auto is_before = [&](const Slab& part) { return end_of(part, 0) <= box.begin[0]; };
  for (auto part = std::ranges::partition_point(found->second, is_before);
       part != found->second.end() && part->begin[0] < end_of(box, 0); ++part)
    add(*part);
  return inside;
}

std::pair<double, double> Grid::span(int axis) const {
  std::pair ends{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
  for (std::int64_t block = 0; block < blocks(); ++block) {
    if (!is_left_out(block))
      ends = {std::min(ends.first, line(block, axis).lower), std::max(ends.second, line(block, axis).upper)};
  }
  return ends;
}

void Grid::find_coarsest() {
  std::optional<int> lowest;
  for (std::int64_t block = 0; block < blocks(); ++block) {
    if (!is_left_out(block)) lowest = std::min(lowest.value_or(levels[block]), levels[block]);
  }
  coarsest = lowest.value_or(0);
}

void Grid::check_range_of_volumes() {
  std::vector<std::ranges::minmax_result<double>> ends;
  ends.reserve(lines.size());
  for (const Line& line : lines)
    ends.push_back(line.factors.empty() ? decltype(ends)::value_type{1, 1}
                                        : std::ranges::minmax(line.factors));
  for (std::int64_t block = 0; doubt.empty() && block < blocks(); ++block) {
    double least = 1;
    double greatest = 1;
    for (int axis = 0; axis < rank(); ++axis) {
      least *= ends[line_number(block, axis)].min;
      greatest *= ends[line_number(block, axis)].max;
      if (!std::isnormal(least) || !std::isnormal(greatest))
        doubt = "the volume of a cell is beyond the range of a double";
    }
  }
}

std::vector<Coordinate> coordinates_of(std::optional<Geometry> geometry, int rank) {
  using enum Geometry;
  using Three = std::array<Coordinate, 3>;
  const Coordinate phi{"phi", true};
  const Three all = !geometry                     ? Three{{{"x3"}, {"x2"}, {"x1"}}}
                    : *geometry == cartesian      ? Three{{{"z"}, {"y"}, {"x"}}}
                    : *geometry == cylindrical    ? Three{{{"z"}, phi, {"r"}}}
                    : *geometry == cylindrical_rz ? Three{{phi, {"z"}, {"r"}}}
                                                  : Three{{phi, {"theta", true}, {"r"}}};
  return {all.end() - rank, all.end()};
}

}  // namespace blockfold::formats
