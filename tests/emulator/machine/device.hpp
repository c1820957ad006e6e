#pragma once

#include <array>
#include <random>
#include <vector>

#include "emulator/counters.hpp"
#include "emulator/machine/allocations.hpp"
#include "emulator/ptx/program.hpp"

namespace emulator {

class Memory;
class Warp;

struct Launch {
  std::array<Word, 3> grid{1, 1, 1};
  std::array<Word, 3> block{1, 1, 1};
  Word dynamic_shared_bytes = 0;
  std::vector<std::byte> arguments;
  bool finds_races = true;

  Word threads() const { return block[0] * block[1] * block[2]; }
};

/// Runs the blocks of a kernel one at a time. Blocks and warps take their turns in a new order each time,
/// so that a result which depends on the order does not repeat.
class Device {
 public:
  Allocations allocations;
  Counters counters;

  void run(const Program& program, const Launch& launch);

 private:
  void run_block(const Program& program, const Launch& launch, Word block, std::vector<Warp>& warps,
                 Memory& memory);

  std::vector<Register> registers_;
  std::mt19937 random_{1};
};

}  // namespace emulator
