#pragma once

#include "race.hpp"

namespace bench {

/// Exact sums by axis and by bin, and exact moments, each as a multiple of the plain ones' time.
void race_exact(const Wanted& wanted, const RaceOptions& options);

}  // namespace bench
