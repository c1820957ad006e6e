#pragma once

#include "../race.hpp"
#include "state.hpp"

// Each gives blockfold's run, as the column "blockfold", and then its rivals, as variants of "Kokkos".

namespace bench {

Runs time_step(const State& state);
Runs volume_sums(const State& state);
Runs exact_volume_sums(const State& state);
Runs masked_sum(const State& state);
Runs count(const State& state);
Runs div_b(const State& state);
Runs div_b_per_block(const State& state);
Runs dot(const State& state);
Runs l1_errors(const State& state);
Runs horizontal_mean(const State& state);
Runs coarsening(const State& state);
Runs histogram(const State& state);

}  // namespace bench
