#include <blockfold/detail/formats/readers/netcdf/coordinate.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <numbers>
#include <string_view>
#include <utility>

namespace blockfold::formats::detail::netcdf {
namespace {

using Values = std::vector<double>;

constexpr double circle = 360;
constexpr double pole = 90;
constexpr double radians_per_degree = std::numbers::pi / 180;

/// What a coordinate may have lost in being stored as a float, as a share of it.
constexpr double float_slack = 0x1p-21;

bool is_one_of(std::string word, std::initializer_list<std::string_view> words) {
  for (char& letter : word) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return std::ranges::count(words, word) > 0;
}

bool rises(const Values& values) {
  return std::ranges::adjacent_find(values, std::not_fn(std::less())) == values.end();
}

bool falls(const Values& values) {
  return std::ranges::adjacent_find(values, std::not_fn(std::greater())) == values.end();
}

/// Longitudes that start again, as in 350, 0, 10, go on instead.
Values unwrapped(const CoordinateValues& coordinate) {
  Values positions = coordinate.positions;
  if (coordinate.role != Role::longitude || rises(positions) || falls(positions)) return positions;
  for (std::size_t index = 1; index < positions.size(); ++index)
    positions[index] -= circle * std::round((positions[index] - positions[index - 1]) / circle);
  return positions;
}

/// Around positions that rise. The outer cells reach as far outwards as inwards.
Values halfway_faces(const Values& positions) {
  const std::size_t cells = positions.size();
  if (cells == 1) return {positions[0] - 0.5, positions[0] + 0.5};
  Values faces(cells + 1);
  for (std::size_t face = 1; face < cells; ++face)
    faces[face] = positions[face - 1] / 2 + positions[face] / 2;
  faces[0] = positions[0] - (faces[1] - positions[0]);
  faces[cells] = positions.back() + (positions.back() - faces[cells - 1]);
  return faces;
}

/// A cell's bounds, the lower first. A longitude's are moved by whole turns to lie around its position.
std::pair<double, double> ends_of(const CoordinateValues& coordinate, std::size_t cell) {
  double lower = std::min(coordinate.bounds[2 * cell], coordinate.bounds[2 * cell + 1]);
  double upper = std::max(coordinate.bounds[2 * cell], coordinate.bounds[2 * cell + 1]);
  if (coordinate.role != Role::longitude) return {lower, upper};
  const double position = coordinate.positions[cell];
  // As in 359 to 1.
  if (upper - lower > circle / 2 && upper - lower < circle && !(lower < position && position < upper))
    lower = std::exchange(upper, lower + circle);
  const double shift = circle * std::round((position - (lower + upper) / 2) / circle);
  return {lower + shift, upper + shift};
}

/// The bounds as rising faces. It is empty if they leave gaps, or if a position would go to the next cell.
Values joined_faces(const CoordinateValues& coordinate, bool is_reversed) {
  Values faces;
  const std::size_t cells = coordinate.positions.size();
  for (std::size_t step = 0; !coordinate.bounds.empty() && step < cells; ++step) {
    const std::size_t cell = is_reversed ? cells - 1 - step : step;
    const auto [lower, upper] = ends_of(coordinate, cell);
    if (step == 0) faces.push_back(lower);
    const double position = coordinate.positions[cell];
    if (std::fabs(lower - faces.back()) > (upper - lower) / 1000 || position < faces.back() ||
        position >= upper)
      return {};
    faces.push_back(upper);
  }
  return faces;
}

/// Whether cells were cut out between a position and the next, as when a region across the first meridian is
/// saved as 0, 10, 340, 350. No grid coarsens so much for one step alone.
bool is_gap_after(const Values& positions, std::size_t cell) {
  constexpr double most_growth = 3;
  const auto step = [&](std::size_t from) {
    return from + 1 < positions.size() ? positions[from + 1] - positions[from] : 0;
  };
  const double beside = std::max(cell > 0 ? step(cell - 1) : 0, step(cell + 1));
  return beside > 0 && step(cell) > most_growth * beside;
}

/// Makes guessed faces cover the sphere once.
void fit_to_sphere(Role role, const Values& positions, Values& faces) {
  if (role == Role::longitude) {
    // The first meridian may be repeated at the end.
    const double excess = std::max(faces.back() - faces.front() - circle, 0.0);
    faces.front() += excess / 2;
    faces.back() -= excess / 2;
  } else if (role == Role::latitude) {
    // A Gaussian grid stops about three quarters of a row short of each pole.
    constexpr double reach = 0.8;
    const std::size_t last = positions.size() - 1;
    if (positions[0] - reach * (positions[1] - positions[0]) < -pole) faces.front() = -pole;
    if (positions[last] + reach * (positions[last] - positions[last - 1]) > pole) faces.back() = pole;
  }
}

double factor_between(Role role, double lower, double upper) {
  if (role != Role::latitude) return (upper - lower) * (role == Role::longitude ? radians_per_degree : 1);
  lower = std::max(lower, -pole);
  upper = std::min(upper, pole);
  // The difference of the sines would cancel near a pole.
  return 2 * std::cos((lower + upper) / 2 * radians_per_degree) *
         std::sin((upper - lower) / 2 * radians_per_degree);
}

}  // namespace

Role Description::role() const {
  const auto is_angle = [&](std::initializer_list<std::string_view> names) {
    return is_one_of(units, {"", "degree", "degrees", "deg"}) &&
           is_one_of(standard_name.empty() ? name : standard_name, names);
  };
  if (is_one_of(units, {"degrees_north", "degree_north", "degrees_n", "degree_n", "degreesn", "degreen"}) ||
      is_angle({"latitude", "grid_latitude", "lat"}))
    return Role::latitude;
  if (is_one_of(units, {"degrees_east", "degree_east", "degrees_e", "degree_e", "degreese", "degreee"}) ||
      is_angle({"longitude", "grid_longitude", "lon"}))
    return Role::longitude;
  if (axis == "T" || units.find(" since ") != std::string::npos || is_one_of(name, {"time"}))
    return Role::time;
  if (axis == "Z" || !positive.empty() || is_one_of(units, {"pa", "hpa", "mbar", "millibar", "millibars"}))
    return Role::vertical;
  return Role::other;
}

bool CoordinateValues::has_sound_bounds() const {
  if (bounds.empty() || !std::ranges::all_of(bounds, [](double bound) { return std::isfinite(bound); }))
    return false;
  double length = 0;
  for (std::size_t cell = 0; cell < positions.size(); ++cell) {
    const auto [lower, upper] = ends_of(*this, cell);
    const double slack = float_slack * std::fabs(positions[cell]);
    if (!(lower < upper) || positions[cell] < lower - slack || positions[cell] > upper + slack) return false;
    length += upper - lower;
  }
  // A meridian that is repeated at the end would count twice.
  return role != Role::longitude || length < circle * (1 + 0.5 / static_cast<double>(positions.size()));
}

void CoordinateValues::place(Line& line, Extent& extent) const {
  line.positions = positions;
  line.lower = std::ranges::min(positions);
  line.upper = std::ranges::max(positions);
  extent.cells.reset();
  extent.is_time = role == Role::time;
  extent.period = role == Role::longitude ? circle : 0;

  Values rising = unwrapped(*this);
  const bool is_wrapped = rising != positions;
  extent.is_reversed = !rises(rising);
  if (extent.is_reversed) std::ranges::reverse(rising);
  if (!rises(rising)) return;
  Values faces = joined_faces(*this, extent.is_reversed);
  if (faces.empty()) faces = halfway_faces(rising);
  if (!rises(faces) || !std::isfinite(faces.back() - faces.front())) return;
  line.lower = is_wrapped ? line.lower - (rising.front() - faces.front()) : faces.front();
  line.upper = is_wrapped ? line.upper + (faces.back() - rising.back()) : faces.back();
  extent.cells = Axis::listed(std::move(faces)).refined_by(1);
}

std::vector<double> CoordinateValues::factors() const {
  const auto is_beyond_pole = [](double position) { return std::fabs(position) > pole * (1 + float_slack); };
  if (role == Role::latitude && std::ranges::any_of(positions, is_beyond_pole)) return {};
  const std::size_t cells = positions.size();
  Values all(cells);
  if (!bounds.empty()) {
    for (std::size_t cell = 0; cell < cells; ++cell) {
      const auto [lower, upper] = ends_of(*this, cell);
      all[cell] = factor_between(role, lower, upper);
    }
  } else {
    Values rising = unwrapped(*this);
    const bool is_reversed = !rises(rising);
    if (is_reversed) std::ranges::reverse(rising);
    if (cells == 1 || !rises(rising)) return {};
    Values faces = halfway_faces(rising);
    fit_to_sphere(role, rising, faces);
    // A cell reaches as far into a gap as to its other side, so one that stands alone has no width.
    if (is_gap_after(rising, 0) || is_gap_after(rising, cells - 2)) return {};
    for (std::size_t cell = 0; cell < cells; ++cell) {
      const auto mirrored = [&](std::size_t face) { return 2 * rising[cell] - faces[face]; };
      all[cell] =
          factor_between(role, cell > 0 && is_gap_after(rising, cell - 1) ? mirrored(cell + 1) : faces[cell],
                         is_gap_after(rising, cell) ? mirrored(cell) : faces[cell + 1]);
    }
    if (is_reversed) std::ranges::reverse(all);
  }
  return std::ranges::all_of(all, [](double factor) { return factor > 0; }) ? all : Values{};
}

}  // namespace blockfold::formats::detail::netcdf
