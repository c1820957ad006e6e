#pragma once

#include <map>
#include <string>

#include "runs.hpp"

namespace bench {

struct RaceOptions {
  int repetitions = 15;
  /// The least time for one repetition of one run.
  double seconds = 0.02;
  /// Whether to print every variant's time.
  bool verbose = false;
};

/// Checks that the runs agree, times them in random order, and gives each column's best median, in seconds a
/// call.
std::map<std::string, double> race(const std::string& title, const Runs& runs, const RaceOptions& options);

}  // namespace bench
