#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace blockfold {

class Axis;

namespace detail {
/// The same axis, with a factor for each level but the finest. The last also holds for the levels beyond.
Axis refined_by_level(const Axis& axis, std::vector<int> factors);
}  // namespace detail

/// The cells along one axis of a mesh's domain, on every level.
class Axis {
 public:
  /// Makes an axis of one cell, from 0 to 1.
  Axis() : Axis(1) {}

  /// Makes an axis of equal cells from the coordinate `lower` to `upper`. `cells` is their number on level 0.
  explicit Axis(std::int64_t cells, double lower = 0, double upper = 1);

  /// Returns an axis of `cells` cells from `lower` to `upper`, in which each is `ratio` times as wide as the
  /// one before. Finer levels follow the same curve.
  static Axis geometric(std::int64_t cells, double lower, double upper, double ratio);

  /// Returns the axis whose level 0 has these `faces`, which must increase. A finer level divides each cell
  /// equally.
  static Axis listed(std::vector<double> faces);

  /// Returns an axis of `cells` cells whose faces are at `coordinate(s)`, for `s` from 0 to 1 in equal steps.
  /// A finer level takes smaller steps.
  static Axis mapped(std::int64_t cells, std::function<double(double)> coordinate);

  /// Returns the same axis with its two ends joined, or not joined if `joined` is false.
  Axis periodic(bool joined = true) const;

  /// Returns the same axis with each level dividing a cell into `factor` cells. By default the factor is 2,
  /// or 1 for an axis of one cell.
  Axis refined_by(int factor) const;

  /// Returns the same axis with one cell in place of every `width` cells, on each level.
  Axis coarsened(std::int64_t width) const;

  /// Returns the ratio that `geometric` was given. It is 1 for an even axis, and 0 for any other.
  double ratio() const;

  /// Returns whether `listed` made the axis.
  bool is_listed() const;

  /// Returns whether the axis was made of equal cells.
  bool is_even() const { return !spacing_; }
  /// Returns whether the two ends are joined.
  bool is_periodic() const { return periodic_; }
  /// Returns the number of cells that the level after `level` makes of one cell. It differs by level only on
  /// the axes of some files.
  int refinement(int level = 0) const {
    return level >= 0 && level < std::ssize(first_refinements_) ? first_refinements_[level] : refinement_;
  }
  /// Returns the number of cells on `level`.
  std::int64_t cells(int level = 0) const;

  /// Returns the coordinate of the lower face of cell `index` on `level`. The index may be `cells(level)`,
  /// for the upper end.
  double face(std::int64_t index, int level = 0) const;

  /// Returns the width of cell `index` on `level`. Unlike a difference of two faces, it is exactly the same
  /// for all the cells of an even axis.
  double width(std::int64_t index, int level = 0) const;

 private:
  friend Axis detail::refined_by_level(const Axis& axis, std::vector<int> factors);

  std::int64_t cells_;
  double lower_;
  double upper_;
  /// A face from its index and the cells on its level. It is empty if they are equal.
  std::shared_ptr<const std::function<double(std::int64_t, std::int64_t)>> spacing_;
  /// Of the first levels, if they differ from the rest.
  std::vector<int> first_refinements_;
  int refinement_;
  bool periodic_ = false;
};

}  // namespace blockfold
