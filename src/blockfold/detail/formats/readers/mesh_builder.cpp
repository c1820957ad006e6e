#include <blockfold/detail/formats/readers/mesh_builder.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/formats/readers/extent.hpp>
#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/io/mesh_group.hpp>
#include <blockfold/detail/mesh/layout/measures.hpp>

namespace blockfold::formats::detail {
namespace {

namespace layout = blockfold::detail::layout;
using blockfold::detail::describe_number;

constexpr int most_levels = 62;
constexpr double most_cells = 0x1p60;
/// Volumes are withheld if the rounding of stored faces may have changed a width by more than this share.
constexpr double most_error = 1e-3;

std::string problem_of_levels(const std::vector<std::int64_t>& levels) {
  for (const std::int64_t level : levels) {
    if (level < 0 || level > most_levels)
      return "has " + std::to_string(level) + ", and a level is from 0 to " + std::to_string(most_levels);
  }
  return "";
}

}  // namespace

Metric Metric::unless(const GivenGeometry& given) const {
  return given ? Metric{blockfold::detail::name_of(*given), given, is_logarithmic} : *this;
}

std::string Metric::doubt() const {
  return (name.empty() ? "the file does not name its coordinates"
                       : "the metric of the coordinates " + name + " is not known") +
         "; OpenOptions::geometry can say which they are";
}

MeshBuilder::MeshBuilder(const File& file, const Metric& metric, int rank, std::int64_t blocks)
    : MeshBuilder(Path(file.name()), file.bytes(), metric, rank, blocks) {
  file_ = &file;
}

MeshBuilder::MeshBuilder(Path path, std::int64_t bytes, const Metric& metric, int rank, std::int64_t blocks)
    : path_(std::move(path)), metric_(metric) {
  // Even the least of blocks takes a byte of its file.
  if (blocks < 1 || blocks > std::min<std::int64_t>(bytes, 1 << 28))
    path_.refuse("declares " + std::to_string(blocks) +
                 " blocks, and the limit is from 1 to 2^28, and to its size in bytes");
  grid_.axes = coordinates_of(metric.geometry, rank);
  grid_.geometry = metric.name;
  grid_.metric = metric.geometry;
  grid_.is_mesh = true;
  grid_.levels.resize(blocks);
  grid_.line_numbers.resize(blocks * rank);
  if (!metric.geometry) doubt(metric.doubt());
}

void MeshBuilder::read_levels(const std::string& dataset, int root) {
  if (!file_->has(dataset)) return;
  const Stored stored = Stored::dataset(*file_, dataset);
  const auto levels = stored.expect({grid_.blocks()}).all<std::int64_t>();
  if (const std::string problem = problem_of_levels(levels); !problem.empty()) stored.refuse(problem);
  set_levels(levels, root);
}

void MeshBuilder::set_levels(const std::vector<std::int64_t>& levels, int root) {
  if (const std::string problem = problem_of_levels(levels); !problem.empty())
    path_.refuse("its list of levels " + problem);
  has_levels_ = true;
  std::ranges::transform(levels, grid_.levels.begin(),
                         [](std::int64_t level) { return static_cast<int>(level); });
  grid_.root = std::min(root, std::ranges::min(grid_.levels));
}

void MeshBuilder::read_locations(const std::string& dataset) {
  if (!has_levels_ || !file_->has(dataset)) return;
  const Stored stored = Stored::dataset(*file_, dataset);
  locations_ = stored.expect({grid_.blocks(), 3}).all<std::int64_t>();
  if (std::ranges::min(locations_) < 0) stored.refuse("has a negative number");
}

void MeshBuilder::set_faces(int axis, std::int64_t block, std::span<const double> faces) {
  const std::int64_t location = locations_.empty() ? 0 : locations_[3 * block + grid_.rank() - 1 - axis];
  const int level = grid_.levels[block];
  const auto end = [&](std::size_t index) {
    return faces.empty() ? 0 : std::bit_cast<std::int64_t>(faces[index]);
  };
  const auto [known, is_new] = known_.try_emplace({axis, level, location, end(0), end(faces.size() - 1)});
  if (is_new || !std::ranges::equal(faces, faces_[known->second].coordinates)) {
    known->second = static_cast<int>(faces_.size());
    faces_.push_back({axis, location, level, {faces.begin(), faces.end()}});
  }
  grid_.line_numbers[block * grid_.rank() + axis] = known->second;
}

void MeshBuilder::set_precision(const Stored& from) { set_precision(precision_of(from.type())); }

void MeshBuilder::set_precision(Precision precision) {
  grid_.epsilon = std::max(grid_.epsilon, precision.epsilon());
}

void MeshBuilder::read_faces(int axis, const std::string& dataset, std::int64_t cells) {
  const Stored stored = Stored::dataset(*file_, dataset);
  const Shape shape{grid_.blocks(), cells + 1};
  if (!stored.expect(shape).element()) stored.refuse("does not hold numbers");
  set_precision(stored);
  const Tiling tiling({{0, 0}, shape}, {1, cells + 1}, 1 << 16);
  std::vector<double> faces;
  for (std::int64_t tile = 0; tile < tiling.size(); ++tile) {
    const Slab rows = tiling[tile];
    faces.assign(cells_in(rows.count), 0);
    stored.read(to_hdf5(rows), H5T_NATIVE_DOUBLE, hdf5::make_space(rows.count), faces.data());
    for (std::int64_t row = 0; row < rows.count[0]; ++row)
      set_faces(axis, rows.begin[0] + row, std::span(faces).subspan(row * (cells + 1), cells + 1));
  }
}

std::int64_t MeshBuilder::cells_outside(int axis, double lower, double upper) const {
  std::int64_t most_below = 0;
  std::int64_t most_above = 0;
  bool is_blurred = false;
  for (const Faces& faces : faces_) {
    const std::vector<double>& at = faces.coordinates;
    std::int64_t below = 0;
    std::int64_t above = 0;
    for (std::size_t index = 1; faces.axis == axis && index < at.size(); ++index) {
      below += std::midpoint(at[index - 1], at[index]) < lower ? 1 : 0;
      above += std::midpoint(at[index - 1], at[index]) > upper ? 1 : 0;
      is_blurred =
          is_blurred || std::fabs(at[index] - at[index - 1]) < 4 * grid_.epsilon * std::fabs(at[index]);
    }
    most_below = std::max(most_below, below);
    most_above = std::max(most_above, above);
  }
  return is_blurred ? std::max(most_below, most_above) : most_below;
}

void MeshBuilder::halve_cells(int axis, std::int64_t ghosts) {
  for (Faces& faces : faces_) {
    if (faces.axis != axis) continue;
    const std::vector<double> coarse = std::exchange(faces.coordinates, {faces.coordinates[ghosts]});
    for (std::int64_t index = ghosts + 1; index + ghosts < std::ssize(coarse); ++index)
      faces.coordinates.insert(faces.coordinates.end(),
                               {std::midpoint(coarse[index - 1], coarse[index]), coarse[index]});
  }
}

void MeshBuilder::doubt(const std::string& reason) {
  if (grid_.doubt.empty()) grid_.doubt = reason;
}

void MeshBuilder::derive_levels() {
  const auto faces_of = [&](std::int64_t block, int axis) -> Faces& {
    return faces_[grid_.line_number(block, axis)];
  };
  const auto width = [&](std::int64_t block) {
    const std::vector<double>& at = faces_of(block, grid_.rank() - 1).coordinates;
    return at.back() - at.front();
  };
  double widest = 0;
  for (std::int64_t block = 0; block < grid_.blocks(); ++block) widest = std::max(widest, width(block));
  for (std::int64_t block = 0; block < grid_.blocks(); ++block) {
    const double level = std::round(std::log2(widest / width(block)));
    grid_.levels[block] = level < most_levels ? static_cast<int>(std::max(level, 0.0)) : most_levels;
    for (int axis = 0; axis < grid_.rank(); ++axis) faces_of(block, axis).level = grid_.levels[block];
  }
}

void MeshBuilder::fit_axis(int axis) {
  AxisFaces all;
  for (Faces& faces : faces_) {
    if (faces.axis == axis) all.push_back(&faces);
  }
  const DeclaredAxis hull = hull_of(all);
  lowest_[axis] = hull.lower;
  if (all[0]->coordinates.size() < 3) return;
  for (const std::optional<DeclaredAxis>& domain : {declared_[axis], std::optional(hull)}) {
    if (domain && !spacings_[axis])
      spacings_[axis] = fit_spacing(all, *domain, grid_.epsilon, !locations_.empty());
  }
}

void MeshBuilder::measure_cell(int axis, double lower, double upper, double width, Line& line) {
  if (metric_.is_logarithmic && axis == grid_.rank() - 1) {
    lower = std::exp(lower);
    upper = std::exp(upper);
    width = lower * std::expm1(width);
  }
  // A cell may be thinner than a double can place.
  if (width > 0 && lower == upper) upper = std::nextafter(upper, std::numeric_limits<double>::infinity());
  const layout::Domain domain{grid_.rank(), {}, metric_.geometry.value_or(blockfold::Geometry::cartesian)};
  const int padded = layout::axes - grid_.rank() + axis;
  if (const char* const rule = layout::broken_rule(domain, padded, lower, upper)) {
    const std::string problem = "has a cell from " + describe_number(lower) + " to " +
                                describe_number(upper) + " in " + grid_.axes[axis].name + ", but " + rule;
    // Fine faces that were stored as floats may coincide.
    if (!(lower <= upper) || !std::isfinite(upper - lower)) path_.refuse(problem);
    doubt("the file " + problem);
  }
  if (line.positions.empty()) line.lower = lower;
  line.upper = upper;
  line.positions.push_back(lower + (upper - lower) / 2);
  const double factor = layout::volume_factor(domain, padded, lower, upper);
  line.factors.push_back(width == upper - lower ? factor : factor / (upper - lower) * width);
}

void MeshBuilder::make_line(const Faces& faces, std::int64_t cells) {
  Line& line = grid_.lines.emplace_back();
  line.first = faces.location * cells;
  line.cells = cells;
  const std::vector<double>& stored = faces.coordinates;
  if (stored.empty()) {
    line.lower = static_cast<double>(line.first);
    line.upper = static_cast<double>(line.first + cells);
  } else if (const std::optional<Spacing>& spacing = spacings_[faces.axis]) {
    const auto face = [&](std::int64_t index) { return spacing->at(spacing->share(index, faces.level)); };
    for (std::int64_t index = line.first; index < line.first + cells; ++index)
      measure_cell(faces.axis, face(index), face(index + 1), spacing->width(index, faces.level), line);
  } else {
    const std::string& name = grid_.axes[faces.axis].name;
    if (faces.level == grid_.coarsest && !(stored.front() < stored.back()))
      path_.refuse("has a block from " + describe_number(stored.front()) + " to " +
                   describe_number(stored.back()) + " in " + name +
                   ", but faces must be finite and increase");
    for (std::int64_t index = 0; index < cells; ++index) {
      const double width = stored[index + 1] - stored[index];
      measure_cell(faces.axis, stored[index], stored[index + 1], width, line);
      if (cells > 1 && 2 * grid_.epsilon * std::fabs(stored[index]) > most_error * width)
        doubt("its faces in " + name + " follow no known rule, and have too few digits for the widths");
    }
    const double first = std::round((stored.front() - lowest_[faces.axis]) /
                                    (stored.back() - stored.front()) * static_cast<double>(cells));
    if (locations_.empty())
      line.first = first > 0 ? static_cast<std::int64_t>(std::min(first, most_cells)) : 0;
  }
}

void MeshBuilder::derive_ratios() {
  for (std::int64_t block = 0; block < grid_.blocks(); ++block) {
    for (int axis = 0; axis < grid_.rank(); ++axis) {
      Line& line = grid_.lines[grid_.line_number(block, axis)];
      if (line.cells > 1) line.ratio = std::int64_t{1} << std::max(grid_.levels[block] - grid_.coarsest, 0);
    }
  }
}

void MeshBuilder::find_extents() {
  for (int axis = 0; axis < grid_.rank(); ++axis) {
    const std::optional<Spacing>& spacing = spacings_[axis];
    const bool is_logarithmic = metric_.is_logarithmic && axis == grid_.rank() - 1;
    const auto face = [&](int line, std::int64_t index) {
      const double stored =
          spacing ? spacing->at(spacing->share(grid_.lines[line].first + index, faces_[line].level))
                  : faces_[line].coordinates[index];
      return is_logarithmic ? std::exp(stored) : stored;
    };
    grid_.extents.push_back(extent_of(grid_, axis, face, spacing && spacing->growth == 0 && !is_logarithmic));
  }
}

void MeshBuilder::check_locations() const {
  // In the map's order, so by axis, level and location.
  const Faces* before = nullptr;
  const Line* last = nullptr;
  for (const auto& [key, number] : known_) {
    const Faces& faces = faces_[number];
    const Line& line = grid_.lines[number];
    if (before != nullptr && before->axis == faces.axis && before->level == faces.level && line.cells > 1 &&
        !spacings_[faces.axis]) {
      const bool fits = faces.location == before->location
                            ? last->lower <= line.positions[0] && line.lower <= last->positions[0]
                            : last->positions.back() <= line.lower;
      if (!fits)
        path_.refuse("has blocks whose logical locations contradict their faces in " +
                     grid_.axes[faces.axis].name);
    }
    before = &faces;
    last = &line;
  }
}

void MeshBuilder::check_overlaps() const {
  std::vector<double> extents(grid_.rank());
  for (int axis = 0; axis < grid_.rank(); ++axis) {
    const auto [lower, upper] = grid_.span(axis);
    extents[axis] = upper - lower;
  }
  std::vector<std::array<int, 3>> places;
  double filled = 0;
  for (std::int64_t block = 0; block < grid_.blocks(); ++block) {
    if (grid_.is_left_out(block)) continue;
    double share = 1;
    std::array<int, 3> place{};
    // With no locations, blocks that are finer than their faces' precision cannot be told apart.
    bool is_placed = true;
    for (int axis = 0; axis < grid_.rank(); ++axis) {
      place[axis] = grid_.line_number(block, axis);
      const Line& line = grid_.line(block, axis);
      share *= (line.upper - line.lower) / extents[axis];
      is_placed = is_placed && line.upper - line.lower >= 4 * grid_.epsilon * std::fabs(line.lower);
    }
    if (is_placed || !locations_.empty()) places.push_back(place);
    filled += share;
  }
  if (std::ssize(grid_.parts) == grid_.blocks()) path_.refuse("has no leaf blocks");
  std::ranges::sort(places);
  // With room for faces that were stored as floats.
  if (std::ranges::adjacent_find(places) != places.end() || (grid_.has_positions && filled > 1 + 1e-4))
    path_.refuse("has blocks that overlap, so that cells would count twice");
}

std::shared_ptr<const Grid> MeshBuilder::finish(const Shape& sizes, const Shape& ghosts) {
  grid_.has_positions = grid_.has_factors = !faces_.empty();
  if (!grid_.has_positions) {
    grid_.doubt = "the file has no coordinates";
    for (int axis = 0; axis < grid_.rank(); ++axis) {
      grid_.axes[axis] = {std::to_string(axis)};
      for (std::int64_t block = 0; block < grid_.blocks(); ++block) set_faces(axis, block, {});
    }
  }
  for (Faces& faces : faces_) {
    if (static_cast<double>(faces.location) * static_cast<double>(sizes[faces.axis]) > most_cells)
      path_.refuse("has a block at " + std::to_string(faces.location) + " along " +
                   grid_.axes[faces.axis].name + ", and the limit is 2^60 cells");
    if (!grid_.has_positions) continue;
    std::vector<double>& stored = faces.coordinates;
    stored.erase(stored.begin(), stored.begin() + ghosts[faces.axis]);
    stored.resize(sizes[faces.axis] + 1);
  }
  if (grid_.has_positions && !has_levels_) derive_levels();
  grid_.find_coarsest();
  for (int axis = 0; grid_.has_positions && axis < grid_.rank(); ++axis) fit_axis(axis);
  for (const Faces& faces : faces_) make_line(faces, sizes[faces.axis]);
  derive_ratios();
  if (grid_.has_positions && !locations_.empty()) check_locations();
  check_overlaps();
  find_extents();
  grid_.check_range_of_volumes();
  return std::make_shared<Grid>(std::move(grid_));
}

}  // namespace blockfold::formats::detail
