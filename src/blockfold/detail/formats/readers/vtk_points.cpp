#include <blockfold/detail/formats/readers/vtk_points.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace blockfold::formats::detail {
namespace {

using Triple = std::array<double, 3>;

/// How coordinates become points. Idefix and PLUTO lay a spherical run with no azimuth in the x-y plane.
enum class Embedding : std::uint8_t { straight, polar, spherical, meridian };

Triple coordinates_at(Embedding embedding, const Triple& point) {
  const auto [x, y, z] = point;
  if (embedding == Embedding::polar) return {std::hypot(x, y), std::atan2(y, x), z};
  if (embedding == Embedding::meridian) return {std::hypot(x, y), std::atan2(std::fabs(x), y), 0};
  if (embedding == Embedding::spherical)
    return {std::hypot(x, y, z), std::atan2(std::hypot(x, y), z), std::atan2(y, x)};
  return point;
}

/// Points do not say which turn an azimuth is on. It begins from -π up to π, and then increases.
bool unwind(std::vector<double>& angles) {
  constexpr double turn = 2 * std::numbers::pi;
  constexpr double slack = 1e-5;
  if (angles[0] > turn / 2 - slack) angles[0] -= turn;
  for (std::size_t index = 1; index < angles.size(); ++index) {
    const double least = angles[index - 1] + (angles.size() == 2 ? slack : 0);
    angles[index] += turn * std::ceil((least - angles[index]) / turn);
  }
  return angles.back() - angles.front() < turn + slack;
}

class Points {
 public:
  Points(const RawFile& file, const VtkFile& vtk)
      : file_(&file), array_(&vtk.points.value()), sizes_(vtk.dimensions) {}

  std::optional<PointLines> lines(Embedding embedding, bool is_trusted) const {
    // An angle is best seen far from the axis.
    const std::int64_t outer = sizes_[0] - 1;
    const std::int64_t middle = sizes_[1] / 2 - (sizes_[1] == 2 && is_near_axis(outer, 1) ? 1 : 0);
    PointLines lines;
    const std::vector<double> row = read(0, 0, 0, sizes_[0]);
    for (std::size_t at = 0; at < row.size(); at += 3)
      lines[0].push_back(coordinates_at(embedding, {row[at], row[at + 1], row[at + 2]})[0]);
    for (std::int64_t j = 0; j < sizes_[1]; ++j)
      lines[1].push_back(coordinates_at(embedding, point(outer, j, 0))[1]);
    for (std::int64_t k = 0; k < sizes_[2]; ++k)
      lines[2].push_back(coordinates_at(embedding, point(outer, middle, k))[2]);
    if (embedding == Embedding::polar && !unwind(lines[1])) return std::nullopt;
    if (embedding == Embedding::spherical && !unwind(lines[2])) return std::nullopt;
    for (const std::vector<double>& line : lines) {
      if (std::ranges::adjacent_find(line, [](double a, double b) { return !(a < b); }) != line.end())
        return std::nullopt;
    }

    const std::int64_t rows = sizes_[1] * sizes_[2];
    const std::int64_t checked = is_trusted ? std::min<std::int64_t>(rows, 16) : rows;
    for (std::int64_t number = 0; number < checked; ++number) {
      const std::int64_t index = checked == rows ? number : number * (rows - 1) / (checked - 1);
      if (!fits(embedding, lines, index % sizes_[1], index / sizes_[1])) return std::nullopt;
    }
    return lines;
  }

 private:
  std::vector<double> read(std::int64_t i, std::int64_t j, std::int64_t k, std::int64_t count) const {
    const std::int64_t first = (k * sizes_[1] + j) * sizes_[0] + i;
    return array_->encoding.read(*file_, array_->offset + 3 * first * array_->encoding.type.bytes, 3 * count);
  }

  Triple point(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const std::vector<double> numbers = read(i, j, k, 1);
    return {numbers[0], numbers[1], numbers[2]};
  }

  bool is_near_axis(std::int64_t i, std::int64_t j) const {
    const auto [x, y, z] = point(i, j, 0);
    return std::hypot(x, y) < 1e-3 * std::fabs(z);
  }

  /// Whether the lines give a row of the points, each of which is `start + x1 * direction`.
  bool fits(Embedding embedding, const PointLines& lines, std::int64_t j, std::int64_t k) const {
    const double x2 = lines[1][j];
    const double x3 = lines[2][k];
    Triple start{};
    Triple direction{std::sin(x2), std::cos(x2), 0};
    if (embedding == Embedding::straight) {
      start = {0, x2, x3};
      direction = {1, 0, 0};
    } else if (embedding == Embedding::polar) {
      start = {0, 0, x3};
      direction = {std::cos(x2), std::sin(x2), 0};
    } else if (embedding == Embedding::spherical) {
      direction = {std::sin(x2) * std::cos(x3), std::sin(x2) * std::sin(x3), std::cos(x2)};
    }
    const double slack = (embedding == Embedding::straight ? 2 : 32) * array_->encoding.precision().epsilon();
    const std::vector<double> row = read(0, j, k, sizes_[0]);
    for (std::int64_t i = 0; i < sizes_[0]; ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        const double wanted = start[axis] + lines[0][i] * direction[axis];
        const double scale = std::fabs(wanted) + (embedding == Embedding::straight ? 0 : lines[0][i]);
        if (!(std::fabs(row[3 * i + axis] - wanted) <= slack * scale)) return false;
      }
    }
    return true;
  }

  const RawFile* file_;
  const VtkArray* array_;
  std::array<std::int64_t, 3> sizes_;
};

}  // namespace

std::optional<PointLines> lines_of_points(const RawFile& file, const VtkFile& vtk,
                                          blockfold::Geometry geometry, bool is_trusted) {
  const Points points(file, vtk);
  if (geometry == blockfold::Geometry::cylindrical) return points.lines(Embedding::polar, is_trusted);
  if (geometry != blockfold::Geometry::spherical) return points.lines(Embedding::straight, is_trusted);
  const std::optional<PointLines> flat =
      vtk.dimensions[2] == 1 ? points.lines(Embedding::meridian, is_trusted) : std::nullopt;
  return flat ? flat : points.lines(Embedding::spherical, is_trusted);
}

}  // namespace blockfold::formats::detail
