#include <blockfold/mesh/axis.hpp>

#include <cmath>
#include <string>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/mesh/geometric_curve.hpp>

namespace blockfold {
namespace {

using detail::describe_number;
using detail::fail;
using Spacing = std::function<double(std::int64_t, std::int64_t)>;

/// So that an index, and twice it, is exact as a double.
constexpr std::int64_t most_cells = std::int64_t{1} << 52;

double share(std::int64_t index, std::int64_t cells) {
  return static_cast<double>(index) / static_cast<double>(cells);
}

struct GeometricSpacing {
  double lower;
  double upper;
  double ratio;
  double growth;

  double operator()(std::int64_t index, std::int64_t all) const {
    return lower + (upper - lower) * detail::geometric_curve::length(growth, share(index, all));
  }
};

struct ListedSpacing {
  std::vector<double> list;

  double operator()(std::int64_t index, std::int64_t all) const {
    const std::int64_t parts = all / (std::ssize(list) - 1);
    const std::int64_t cell = index / parts;
    return list[cell] + (list[cell + 1] - list[cell]) * share(index % parts, parts);
  }
};

}  // namespace

Axis::Axis(std::int64_t cells, double lower, double upper)
    : cells_(cells), lower_(lower), upper_(upper), refinement_(cells == 1 ? 1 : 2) {
  if (cells < 1 || cells > most_cells)
    fail("Axis", "it needs from 1 to 2^52 cells, not " + std::to_string(cells));
  if (!(lower < upper) || !std::isfinite(upper - lower)) {
    fail("Axis", "its ends must be finite and increase, but they are " + describe_number(lower) + " and " +
                     describe_number(upper));
  }
}

Axis Axis::geometric(std::int64_t cells, double lower, double upper, double ratio) {
  Axis axis(cells, lower, upper);
  const double growth = detail::geometric_curve::growth(cells, ratio);
  if (!(std::fabs(growth) < 700)) {
    fail("Axis::geometric", "the ratio must be above 0 and keep the widths in range, but it is " +
                                describe_number(ratio) + " over " + std::to_string(cells) + " cells");
  }
  if (growth == 0) return axis;
  axis.spacing_ = std::make_shared<Spacing>(GeometricSpacing{lower, upper, ratio, growth});
  return axis;
}

Axis Axis::listed(std::vector<double> faces) {
  if (faces.size() < 2)
    fail("Axis::listed", "it needs two faces at least, not " + std::to_string(faces.size()));
  for (std::size_t index = 1; index < faces.size(); ++index) {
    if (faces[index - 1] < faces[index]) continue;
    fail("Axis::listed", "the faces must increase, but face " + std::to_string(index) + " is " +
                             describe_number(faces[index]) + ", after " + describe_number(faces[index - 1]));
  }
  Axis axis(std::ssize(faces) - 1, faces.front(), faces.back());
  axis.spacing_ = std::make_shared<Spacing>(ListedSpacing{std::move(faces)});
  return axis;
}

Axis Axis::mapped(std::int64_t cells, std::function<double(double)> coordinate) {
  if (!coordinate) fail("Axis::mapped", "the function is empty");
  Axis axis(cells, coordinate(0), coordinate(1));
  axis.spacing_ = std::make_shared<Spacing>(
      [map = std::move(coordinate)](std::int64_t index, std::int64_t all) { return map(share(index, all)); });
  return axis;
}

Axis Axis::periodic(bool joined) const {
  Axis axis = *this;
  axis.periodic_ = joined;
  return axis;
}

Axis Axis::refined_by(int factor) const {
  if (factor < 1) fail("Axis::refined_by", "the factor must be at least 1, not " + std::to_string(factor));
  Axis axis = *this;
  axis.first_refinements_.clear();
  axis.refinement_ = factor;
  return axis;
}

Axis detail::refined_by_level(const Axis& axis, std::vector<int> factors) {
  if (factors.empty()) return axis;
  Axis refined = axis.refined_by(factors.back());
  while (!factors.empty() && factors.back() == refined.refinement_) factors.pop_back();
  refined.first_refinements_ = std::move(factors);
  return refined;
}

Axis Axis::coarsened(std::int64_t width) const {
  if (width < 1 || cells_ % width != 0) {
    fail("Axis::coarsened",
         "its " + std::to_string(cells_) + " cells are not whole windows of " + std::to_string(width));
  }
  Axis axis = *this;
  axis.cells_ = cells_ / width;
  if (spacing_) {
    axis.spacing_ = std::make_shared<Spacing>([fine = spacing_, width](std::int64_t index, std::int64_t all) {
      return (*fine)(index * width, all * width);
    });
  }
  return axis;
}

bool Axis::is_listed() const { return spacing_ && spacing_->target<ListedSpacing>() != nullptr; }

double Axis::ratio() const {
  if (!spacing_) return 1;
  const auto* const geometric = spacing_->target<GeometricSpacing>();
  return geometric != nullptr ? geometric->ratio : 0;
}

std::int64_t Axis::cells(int level) const {
  if (level < 0) fail("Axis", "there is no level " + std::to_string(level));
  std::int64_t count = cells_;
  for (int finer = 0; finer < level && (refinement_ > 1 || finer < std::ssize(first_refinements_)); ++finer) {
    if (count > most_cells / refinement(finer))
      fail("Axis", "level " + std::to_string(level) + " would have more than 2^52 cells");
    count *= refinement(finer);
  }
  return count;
}

double Axis::face(std::int64_t index, int level) const {
  const std::int64_t all = cells(level);
  if (index < 0 || index > all) {
    fail("Axis::face", "level " + std::to_string(level) + " has the faces 0 to " + std::to_string(all) +
                           ", not " + std::to_string(index));
  }
  if (index == 0 || index == all) return index == 0 ? lower_ : upper_;
  return spacing_ ? (*spacing_)(index, all) : lower_ + (upper_ - lower_) * share(index, all);
}

double Axis::width(std::int64_t index, int level) const {
  const double difference = face(index + 1, level) - face(index, level);
  return spacing_ ? difference : (upper_ - lower_) / static_cast<double>(cells(level));
}

}  // namespace blockfold
