#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace bench {

/// A job's results; the unused ones are zero. For `five` they are the sum, the L1 and L2 norms, the least
/// value and its position, and the greatest value and its position.
using Results = std::array<double, 8>;

/// One way to do a job. Runs with the same `column` are variants, of which the fastest counts.
struct Run {
  std::string column;
  std::string variant;
  std::function<Results()> call;
  /// False if it computes something else than the job's results.
  bool comparable = true;
  /// Further results, which the call leaves in memory that it keeps alive.
  std::span<double> outputs = {};  // NOLINT(readability-redundant-member-init): lets a braced list omit it.
};

using Runs = std::vector<Run>;

struct RaceOptions {
  int repetitions = 15;
  /// The least time for one repetition of one run.
  double seconds = 0.02;
  /// Whether to print every variant's time.
  bool verbose = false;
  /// For long calls: whether to stop timing a variant that has proved much slower than another of its column.
  bool drop_slow = false;
};

/// Throws unless what a run has `found` is close to `expected`. The first run fills `expected`, which starts
/// empty.
void check_results(const std::string& title, const Run& run, std::span<const double> found,
                   std::vector<double>& expected);

/// Checks that the runs agree, times them in random order, and gives each column's best median, in seconds a
/// call.
std::map<std::string, double> race(const std::string& title, const Runs& runs, const RaceOptions& options);

using Wanted = std::function<bool(const std::string& title)>;

/// These run the wanted cases, and print their ratios. The device's longest has 2^`power` cells.
void race_host(const Wanted& wanted, const RaceOptions& options);
void race_exact(const Wanted& wanted, const RaceOptions& options);
void race_diagnostics(const Wanted& wanted, const RaceOptions& options);
void race_medians(const Wanted& wanted, const RaceOptions& options);
void race_device(int power, const Wanted& wanted, const RaceOptions& options);

}  // namespace bench
