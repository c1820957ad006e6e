#pragma once

#include <cstdint>

namespace emulator {

/// The work of some kernels.
struct Counters {
  std::uint64_t launches = 0;
  /// PTX instructions, one for each thread that reaches one.
  std::uint64_t instructions = 0;
  /// The same, but 32 for each warp that reaches one, however few of its lanes are active.
  std::uint64_t issue_slots = 0;
  /// Atomic updates of shared or global memory, one for each thread.
  std::uint64_t atomics = 0;
  /// Those atomics whose address an earlier lane of the warp updates in the same instruction.
  std::uint64_t colliding_atomics = 0;
  /// The 32-byte sectors of global memory that each instruction of a warp touches.
  std::uint64_t sectors = 0;
};

/// What has run since the last call. A kernel runs only when something waits for it, so fence first.
Counters take_counters();

}  // namespace emulator
