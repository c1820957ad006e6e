#pragma once

#include "../race.hpp"

// Each job gives blockfold's run, as the column "blockfold", and then its rivals. The host's form is in this
// folder, and the device's is in device_jobs.cpp.

namespace bench {

struct State;
struct DeviceState;
struct DeviceJob;

/// The least time in which a wave crosses a cell, and which cell.
Runs time_step(const State& state);
DeviceJob time_step(const DeviceState& state);

/// Eight integrals by volume, as in a history.
Runs volume_sums(const State& state);
DeviceJob volume_sums(const DeviceState& state);

/// The same, exactly. The rivals are not exact.
Runs exact_volume_sums(const State& state);
DeviceJob exact_volume_sums(const DeviceState& state);

/// The sum of one variable over the cells, about half of all, in which another is high.
Runs masked_sum(const State& state);
DeviceJob masked_sum(const DeviceState& state);

/// How many cells, about a tenth of all, have a density below a floor.
Runs count(const State& state);
DeviceJob count(const DeviceState& state);

/// The largest divergence of a field on faces.
Runs div_b(const State& state);
DeviceJob div_b(const DeviceState& state);

/// The same for each block.
Runs div_b_per_block(const State& state);
DeviceJob div_b_per_block(const DeviceState& state);

/// The dot product of two variables.
Runs dot(const State& state);
DeviceJob dot(const DeviceState& state);

/// The sum of each variable's distance from a stored solution.
Runs l1_errors(const State& state);
DeviceJob l1_errors(const DeviceState& state);

/// The mean density at each height, over all blocks.
Runs horizontal_mean(const State& state);
DeviceJob horizontal_mean(const DeviceState& state);

/// The mean density of each 2 × 2 × 2 cells, or 2 × 2 in 2-D.
Runs coarsening(const State& state);
DeviceJob coarsening(const DeviceState& state);

/// The mass in each of 64 even bins of another variable. A few cells are under the bins, and a few over them.
Runs histogram(const State& state);
DeviceJob histogram(const DeviceState& state);

/// `Job` and `On` are `Runs` and `State`, or `DeviceJob` and `DeviceState`.
template <class Job, class On>
struct NamedJob {
  const char* name;
  Job (*make)(const On&);
  /// How many variables it reads.
  int arrays;
};

template <class Job, class On>
constexpr NamedJob<Job, On> all_jobs[]{{"time-step", time_step, 5},
                                       {"sums", volume_sums, 5},
                                       {"exact", exact_volume_sums, 5},
                                       {"masked", masked_sum, 2},
                                       {"count", count, 1},
                                       {"divb-all", div_b, 3},
                                       {"divb-blocks", div_b_per_block, 3},
                                       {"dot", dot, 2},
                                       {"l1", l1_errors, 10},
                                       {"mean", horizontal_mean, 1},
                                       {"coarsen", coarsening, 1},
                                       {"histogram", histogram, 2}};

}  // namespace bench
