#pragma once

#include <blockfold/blockfold.hpp>

#include "heat/settings.hpp"

namespace heat {

using Field = blockfold::DeviceBlock<double, 3>;

struct Diagnostics {
  double time;
  double least;
  blockfold::Located<double, 3> peak;
  double mean;
  /// Against the analytic solution: the mean, root-mean-square and largest error.
  double l1, l2, linf;
};

/// The heat equation on the unit cube with walls at zero, by forward Euler and the seven-point stencil. It
/// starts from two sine modes, each of which decays at a known rate.
class Solver {
 public:
  explicit Solver(const Settings& settings);

  void step();
  Diagnostics diagnose() const;

 private:
  Settings settings_;
  int steps_taken_ = 0;
  /// (mode, axis, cell): each mode is a product of one sine for each axis.
  Field sines_;
  Field temperature_;
  Field next_;
};

}  // namespace heat
