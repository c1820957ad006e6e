#include <blockfold/detail/mesh/layout/measures.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <string>

#include <blockfold/core/error.hpp>

namespace blockfold::detail::layout {
namespace {

using std::numbers::pi;

struct Interval {
  double lower;
  double upper;
  double width;

  double middle() const { return lower + (upper - lower) / 2; }
  Interval lower_half() const { return {lower, middle(), width / 2}; }
  Interval upper_half() const { return {middle(), upper, width / 2}; }
};

bool is_radius(const Domain& domain, int axis) { return axis == 2 && domain.geometry != Geometry::cartesian; }
bool is_polar(const Domain& domain, int axis) { return axis == 1 && domain.geometry == Geometry::spherical; }

bool is_azimuth(const Domain& domain, int axis) {
  return domain.geometry != Geometry::cartesian && axis == (domain.geometry == Geometry::cylindrical ? 1 : 0);
}

/// An axis's factor of the volume, in forms that do not cancel for a thin cell.
double factor(const Domain& domain, int axis, const Interval& cell) {
  if (is_polar(domain, axis)) return 2 * std::sin(cell.middle()) * std::sin(cell.width / 2);
  if (!is_radius(domain, axis)) return cell.width;
  const bool has_azimuth = domain.rank >= (domain.geometry == Geometry::cylindrical ? 2 : 3);
  const double azimuth = has_azimuth ? 1 : 2 * pi;
  if (domain.geometry != Geometry::spherical) return azimuth * cell.width * cell.middle();
  const double squares = cell.lower * cell.lower + cell.lower * cell.upper + cell.upper * cell.upper;
  return (domain.rank == 1 ? 2 : 1) * azimuth * cell.width * squares / 3;
}

/// The cells along one axis of one block.
class Line {
 public:
  Line(const Layout& layout, int block, int axis)
      : layout_(&layout),
        block_(block),
        axis_(axis),
        level_(layout.blocks()[block].level),
        begin_(layout.blocks()[block].box.begin[axis]),
        extent_(layout.blocks()[block].box.extent(axis)),
        own_(&layout.faces(block, axis)) {
    if (has_own_faces() && std::ssize(*own_) != extent_ + 1)
      refuse("needs " + std::to_string(extent_ + 1) + " faces, not " + std::to_string(own_->size()));
  }

  bool has_own_faces() const { return !own_->empty(); }
  std::array<std::int64_t, 4> key() const { return {axis_, level_, begin_, extent_}; }

  void add_to(Measures& measures, bool staggered) const {
    const std::int64_t end = begin_ + extent_ + (staggered ? 1 : 0);
    for (std::int64_t index = begin_ - measured_ghosts; index < end + measured_ghosts; ++index) {
      const Interval interval = continued(index);
      if (index >= begin_ && index < begin_ + extent_) check(interval);
      measures.positions.push_back(staggered ? interval.lower : interval.middle());
      measures.widths.push_back(interval.width);
      const bool interior = index >= begin_ && index < end;
      measures.factors.push_back(!interior   ? 0
                                 : staggered ? face_factor(index)
                                             : factor(layout_->domain(), axis_, interval));
    }
  }

 private:
  const Axis& along() const { return layout_->domain().along[axis_]; }

  Interval cell(std::int64_t index) const {
    if (!has_own_faces())
      return {along().face(index, level_), along().face(index + 1, level_), along().width(index, level_)};
    const double lower = (*own_)[index - begin_];
    const double upper = (*own_)[index - begin_ + 1];
    return {lower, upper, upper - lower};
  }

  /// Beyond the cells that are known, they repeat if the axis is periodic, and otherwise in mirror images.
  Interval continued(std::int64_t index) const {
    const std::int64_t first = has_own_faces() ? begin_ : 0;
    const std::int64_t count = has_own_faces() ? extent_ : layout_->cells(level_)[axis_];
    const std::int64_t turns = divide_down(index - first, count);
    if (turns == 0) return cell(index);
    const std::int64_t within = index - first - turns * count;
    const double lower = cell(first).lower;
    const double upper = cell(first + count - 1).upper;
    if (turns % 2 == 0 || (along().is_periodic() && !has_own_faces())) {
      const Interval source = cell(first + within);
      const double shift = static_cast<double>(turns) * (upper - lower);
      return {turns == 1 && within == 0 ? upper : source.lower + shift, source.upper + shift, source.width};
    }
    const Interval source = cell(first + count - 1 - within);
    const double twice_mirror = turns > 0 ? 2 * upper + static_cast<double>(turns - 1) * (upper - lower)
                                          : 2 * lower + static_cast<double>(turns + 1) * (upper - lower);
    return {twice_mirror - source.upper, twice_mirror - source.lower, source.width};
  }

  /// A face stands for half of the cell on each side.
  double face_factor(std::int64_t index) const {
    if (has_own_faces()) return 0;
    const std::int64_t all = layout_->cells(level_)[axis_];
    double sum = 0;
    if (index > 0 || along().is_periodic())
      sum += factor(layout_->domain(), axis_, cell((index + all - 1) % all).upper_half());
    if (index < all || along().is_periodic())
      sum += factor(layout_->domain(), axis_, cell(index % all).lower_half());
    return sum;
  }

  void check(const Interval& interval) const {
    if (const char* rule = broken_rule(layout_->domain(), axis_, interval.lower, interval.upper)) {
      refuse("has a cell from " + describe_number(interval.lower) + " to " + describe_number(interval.upper) +
             ", but " + rule);
    }
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    fail("Mesh", "axis " + std::to_string(axis_ - (axes - layout_->domain().rank)) + " of " +
                     layout_->describe(block_) + ", " + problem);
  }

  const Layout* layout_;
  int block_;
  int axis_;
  int level_;
  std::int64_t begin_;
  std::int64_t extent_;
  const std::vector<double>* own_;
};

}  // namespace

const char* broken_rule(const Domain& domain, int axis, double lower, double upper) {
  if (!(lower < upper) || !std::isfinite(upper - lower)) return "faces must be finite and increase";
  if (is_radius(domain, axis) && lower < 0) return "a radius cannot be negative";
  // With room for a π that was stored as a float.
  if (is_polar(domain, axis) && (lower < 0 || upper > pi + 1e-6)) return "the polar angle is from 0 to π";
  if (is_azimuth(domain, axis) && std::max(std::fabs(lower), std::fabs(upper)) > 4 * pi)
    return "the azimuth is in radians, and within ±4π";
  return nullptr;
}

double volume_factor(const Domain& domain, int axis, double lower, double upper) {
  return factor(domain, axis, {lower, upper, upper - lower});
}

double volume_share(const Layout& layout, int block, int axis, int level, std::int64_t begin,
                    std::int64_t end) {
  const Domain& domain = layout.domain();
  const Axis& along = domain.along[axis];
  const Block& coarse = layout.blocks()[block];
  const std::vector<double>& own = layout.faces(block, axis);
  const std::int64_t parts = along.cells(level) / along.cells(coarse.level);
  const auto fraction = [parts](std::int64_t count) {
    return static_cast<double>(count) / static_cast<double>(parts);
  };
  // Halves and quarters must be exact, which a ratio of differences of faces is not.
  const bool is_length = !is_radius(domain, axis) && !is_polar(domain, axis);
  if (is_length && (along.is_even() || !own.empty())) return fraction(end - begin);

  const std::int64_t cell = begin / parts;
  const auto face = [&](std::int64_t index) {
    if (own.empty()) return along.face(index, level);
    const std::int64_t lower = cell - coarse.box.begin[axis];
    return std::lerp(own[lower], own[lower + 1], fraction(index - cell * parts));
  };
  if (const char* rule = broken_rule(domain, axis, face(begin), face(end))) {
    fail("at_level", "axis " + std::to_string(axis - (axes - domain.rank)) + " has a cell from " +
                         describe_number(face(begin)) + " to " + describe_number(face(end)) + " on level " +
                         std::to_string(level) + ", but " + rule);
  }
  return volume_factor(domain, axis, face(begin), face(end)) /
         volume_factor(domain, axis, face(cell * parts), face((cell + 1) * parts));
}

Measures measure(const Layout& layout, const Point& staggered) {
  Measures measures;

  measures.offsets.resize(layout.count());
  std::map<std::array<std::int64_t, 4>, std::int64_t> known;
  for (int block = 0; block < layout.count(); ++block) {
    for (int axis = axes - layout.domain().rank; axis < axes; ++axis) {
      const Line line(layout, layout.first() + block, axis);
      const std::int64_t end = std::ssize(measures.positions);
      const std::int64_t offset =
          line.has_own_faces() ? end : known.try_emplace(line.key(), end).first->second;
      measures.offsets[block][axis] = offset + measured_ghosts;
      if (offset == end) line.add_to(measures, staggered[axis] != 0);
    }
  }
  return measures;
}

}  // namespace blockfold::detail::layout
