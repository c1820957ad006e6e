#pragma once

#include <blockfold/blockfold.hpp>

#include "heat/settings.hpp"

namespace heat {

using Field = blockfold::MeshArray<double, 3>;

/// (mode, axis, global index): each mode is a product of one sine for each axis.
using Sines = blockfold::DeviceBlock<double, 3>;

struct Diagnostics {
  double time;
  double least;
  blockfold::MeshLocated<double, 3> peak;
  double mean;
  /// Against the analytic solution: the mean, root-mean-square and largest error.
  double l1, l2, linf;
};

/// The heat equation on the unit cube with walls at zero, by forward Euler and the seven-point stencil. It
/// starts from two sine modes, each of which decays at a known rate.
///
/// Its fields have the same bits on any split and any backend: sines and exponentials come from the host, by
/// global index, and the kernels only add, subtract and multiply, with contraction off.
class Solver {
 public:
  Solver(const Settings& settings, const blockfold::Ranks& ranks);

  void step();
  Diagnostics diagnose() const;
  const Field& temperature() const { return temperature_; }

 private:
  Settings settings_;
  int steps_taken_ = 0;
  Sines sines_;
  Field temperature_;
  Field next_;
};

}  // namespace heat
