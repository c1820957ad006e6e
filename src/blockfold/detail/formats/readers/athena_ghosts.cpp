#include <blockfold/detail/formats/readers/athena_ghosts.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

namespace blockfold::formats::detail {
namespace {

/// Athena++'s own limits.
constexpr std::int64_t least_ghosts = 2;
constexpr std::int64_t least_interior = 4;

/// A row of a block's cells along one axis, through the middle of the others.
std::vector<double> row_of(const Stored& dataset, std::int64_t block, int axis) {
  const Shape& shape = dataset.shape();
  Slab row{{0, block, shape[2] / 2, shape[3] / 2, shape[4] / 2}, Shape(5, 1)};
  row.begin[2 + axis] = 0;
  row.count[2 + axis] = shape[2 + axis];
  std::vector<double> cells(shape[2 + axis]);
  dataset.read(to_hdf5(row), H5T_NATIVE_DOUBLE, hdf5::make_space(row.count), cells.data());
  return cells;
}

/// For each width that the blocks have room for, false: nothing has shown it yet.
std::map<std::int64_t, bool> possible_widths(const Shape& shape) {
  std::int64_t most = 8;
  for (int axis = 2; axis < 5; ++axis) {
    if (shape[axis] > 1) most = std::min(most, (shape[axis] - least_interior) / 2);
  }
  std::map<std::int64_t, bool> widths;
  for (std::int64_t width = least_ghosts; width <= most; ++width) widths[width] = false;
  return widths;
}

}  // namespace

std::optional<std::int64_t> ghosts_from_values(const Stored& dataset, const MeshBuilder& mesh) {
  std::map<std::array<std::int64_t, 4>, std::int64_t> blocks;
  for (std::int64_t block = 0; block < std::ssize(mesh.levels()); ++block) {
    const std::int64_t* const location = &mesh.locations()[3 * block];
    blocks[{location[2], location[1], location[0], mesh.levels()[block]}] = block;
  }
  std::map<std::int64_t, bool> widths = possible_widths(dataset.shape());
  for (const auto& [place, block] : blocks) {
    for (int axis = 0; axis < 3 && !widths.empty(); ++axis) {
      auto previous = place;
      --previous[axis];
      const auto neighbour = blocks.find(previous);
      if (neighbour == blocks.end() || dataset.shape()[2 + axis] == 1) continue;
      const std::vector<double> below = row_of(dataset, neighbour->second, axis);
      const std::vector<double> above = row_of(dataset, block, axis);
      std::erase_if(widths, [&](const auto& entry) {
        const auto shared = static_cast<std::size_t>(2 * entry.first);
        return std::memcmp(&below[below.size() - shared], above.data(), shared * sizeof(double)) != 0;
      });
      for (auto& [width, is_shown] : widths)
        is_shown = is_shown || std::count(above.begin(), above.begin() + 2 * width, above[0]) != 2 * width;
    }
  }
  if (widths.empty()) return 0;
  const auto shown = std::ranges::find_if(widths, [](const auto& entry) { return entry.second; });
  return shown != widths.end() ? std::optional(shown->first) : std::nullopt;
}

}  // namespace blockfold::formats::detail
