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
  /// One cell from 0 to 1.
  Axis() : Axis(1) {}

  /// Equal cells from `lower` to `upper`. `cells` counts those of level 0.
  explicit Axis(std::int64_t cells, double lower = 0, double upper = 1);

  /// Each cell is `ratio` times as wide as the one before, and finer levels follow the same curve.
  static Axis geometric(std::int64_t cells, double lower, double upper, double ratio);

  /// The faces of level 0. A finer level divides each cell equally.
  static Axis listed(std::vector<double> faces);

  /// `coordinate(s)` is where the face is that has the share `s` of the cells below it, on any level.
  static Axis mapped(std::int64_t cells, std::function<double(double)> coordinate);

  /// The same axis, with its two ends joined.
  Axis periodic(bool joined = true) const;

  /// The same axis, with each level dividing a cell into `factor`. Otherwise that is 2, or 1 if there is only
  /// one cell.
  Axis refined_by(int factor) const;

  /// The same axis, with one cell for every `width` on each level.
  Axis coarsened(std::int64_t width) const;

  bool is_even() const { return !spacing_; }
  bool is_periodic() const { return periodic_; }

  /// How many cells of the next level make one of this. It differs by level only on the axes of some files.
  int refinement(int level = 0) const {
    return level >= 0 && level < std::ssize(first_refinements_) ? first_refinements_[level] : refinement_;
  }

  std::int64_t cells(int level = 0) const;

  /// The coordinate of a cell's lower face. `index` is from 0 to `cells(level)`.
  double face(std::int64_t index, int level = 0) const;

  /// Unlike a difference of faces, this is the same for all the cells of an even axis.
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
