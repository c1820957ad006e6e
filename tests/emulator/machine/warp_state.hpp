#pragma once

#include "emulator/counters.hpp"
#include "emulator/machine/lanes.hpp"
#include "emulator/machine/memory.hpp"

namespace emulator {

/// What an operation may read and change.
struct WarpState {
  Register* registers;
  Memory* memory;
  Counters* counters;
  int first_thread;

  /// The lanes that have met at a collective, and the value that each brought.
  Lanes group = 0;
  Register inputs{};

  /// How many threads have met at a barrier, and how many of them brought a true predicate.
  int voters = 0;
  int votes = 0;
};

}  // namespace emulator
