#include <blockfold/detail/formats/readers/extent.hpp>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include <blockfold/core/error.hpp>

namespace blockfold::formats::detail {
namespace {

/// Coordinates by their index on the root level, which for a finer face is a fraction.
using KnownFaces = std::map<double, double>;

/// Between the faces that the file has, the cells are even.
Axis through(KnownFaces faces, double first, double cells) {
  return Axis::mapped(std::llround(cells), [first, cells, known = std::move(faces)](double share) {
    const double index = first + share * cells;
    // A share is rounded, and must still find the face that it stands for.
    const double slack = 0x1p-50 * (first + cells);
    const auto above = known.lower_bound(index - slack);
    if (above == known.end()) return known.rbegin()->second;
    if (above == known.begin() || above->first <= index + slack) return above->second;
    const auto below = std::prev(above);
    return std::lerp(below->second, above->second, (index - below->first) / (above->first - below->first));
  });
}

}  // namespace

Extent extent_of(const Grid& grid, int axis, const std::function<double(int, std::int64_t)>& face,
                 bool is_even) {
  std::set<int> lines;
  for (std::int64_t block = 0; block < grid.blocks(); ++block) {
    if (!grid.is_left_out(block)) lines.insert(grid.line_number(block, axis));
  }
  const bool is_flat = grid.lines[*lines.begin()].cells == 1;
  Extent extent{.ratio = is_flat ? 1 : std::int64_t{1} << (grid.coarsest - grid.root)};
  if (!grid.has_positions) return extent;

  KnownFaces faces;
  for (const int number : lines) {
    const Line& line = grid.lines[number];
    // The blocks of a slice are counted along the axis that it cuts, but their cells are not side by side.
    if (is_flat && line.first != 0) return extent;
    const auto ratio = static_cast<double>(line.ratio * extent.ratio);
    for (std::int64_t index = 0; index <= line.cells; index += is_even ? line.cells : 1)
      faces.emplace(static_cast<double>(line.first + index) / ratio, face(number, index));
  }
  const auto [first, lower] = *faces.begin();
  const auto [end, upper] = *faces.rbegin();
  if (first != std::floor(first) || end != std::floor(end)) return extent;
  extent.first = std::llround(first);
  try {
    const Axis cells = is_even || is_flat ? Axis(std::llround(end - first), lower, upper)
                                          : through(std::move(faces), first, end - first);
    extent.cells = cells.refined_by(is_flat ? 1 : 2);
  } catch (const Error&) {
    // Faces that make no axis do not keep the file from other uses.
    extent.cells.reset();
  }
  return extent;
}

}  // namespace blockfold::formats::detail
