#include <blockfold/mesh/layout/measures.hpp>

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

  void add_centres(Measures& measures) const {
    for (std::int64_t index = begin_; index < begin_ + extent_; ++index) {
      const Interval interval = cell(index);
      measures.positions.push_back(interval.middle());
      measures.factors.push_back(factor(layout_->domain(), axis_, interval));
    }
  }

  /// A face stands for half of the cell on each side.
  void add_faces(Measures& measures) const {
    const Domain& domain = layout_->domain();
    const std::int64_t all = layout_->cells(level_)[axis_];
    const bool periodic = domain.along[axis_].is_periodic();
    for (std::int64_t index = begin_; index <= begin_ + extent_; ++index) {
      measures.positions.push_back(index == begin_ ? cell(index).lower : cell(index - 1).upper);
      double sum = 0;
      if (!has_own_faces() && (index > 0 || periodic))
        sum += factor(domain, axis_, cell((index + all - 1) % all).upper_half());
      if (!has_own_faces() && (index < all || periodic))
        sum += factor(domain, axis_, cell(index % all).lower_half());
      measures.factors.push_back(sum);
    }
  }

 private:
  Interval cell(std::int64_t index) const {
    const Domain& domain = layout_->domain();
    const Axis& along = domain.along[axis_];
    const auto face = [&](std::int64_t at) {
      return has_own_faces() ? (*own_)[at - begin_] : along.face(at, level_);
    };
    const double lower = face(index);
    const double upper = face(index + 1);
    const Interval interval{lower, upper, has_own_faces() ? upper - lower : along.width(index, level_)};
    const auto refuse_cell = [&](const char* rule) {
      refuse("has a cell from " + describe_number(lower) + " to " + describe_number(upper) + ", but " + rule);
    };
    if (!(interval.width > 0) || !std::isfinite(interval.width))
      refuse_cell("faces must be finite and increase");
    if (is_radius(domain, axis_) && lower < 0) refuse_cell("a radius cannot be negative");
    // With room for a π that was stored as a float.
    if (is_polar(domain, axis_) && (lower < 0 || upper > pi + 1e-6))
      refuse_cell("the polar angle is from 0 to π");
    return interval;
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

Measures measure(const Layout& layout, const Point& staggered) {
  Measures measures;
  measures.has_volumes = staggered == Point{} || !layout.is_refined();
  measures.offsets.resize(layout.count());
  std::map<std::array<std::int64_t, 4>, std::int64_t> known;
  for (int block = 0; block < layout.count(); ++block) {
    for (int axis = axes - layout.domain().rank; axis < axes; ++axis) {
      const Line line(layout, layout.first() + block, axis);
      const std::int64_t end = std::ssize(measures.positions);
      const std::int64_t offset =
          line.has_own_faces() ? end : known.try_emplace(line.key(), end).first->second;
      measures.offsets[block][axis] = offset;
      if (offset != end) continue;
      if (staggered[axis] == 0) {
        line.add_centres(measures);
      } else {
        line.add_faces(measures);
        measures.has_volumes = measures.has_volumes && !line.has_own_faces();
      }
    }
  }
  return measures;
}

}  // namespace blockfold::detail::layout
