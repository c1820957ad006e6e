#pragma once

#include <vector>

#include "emulator/machine/warp_state.hpp"
#include "emulator/ptx/program.hpp"

namespace emulator {

/// Some lanes, and the instruction that they have reached.
struct Path {
  int at;
  Lanes lanes;
};

/// Runs up to 32 threads in lockstep. They part at a branch, and join again when they reach one instruction.
class Warp {
 public:
  Warp(const Program& program, const WarpState& state) : code_(program.code), state_(state) {}

  WarpState& state() { return state_; }

  void start(Lanes lanes);

  /// Runs until every lane has left the kernel or waits at a barrier of the block.
  void run();

  const std::vector<Path>& at_barriers() const { return at_barriers_; }
  void pass_barrier(int voters, int votes);

 private:
  void schedule(Path path);
  void follow(Path path);
  void divert(const Instruction& instruction, Path path);
  void complete_collectives();
  void complete_collective(Lanes group);

  const std::vector<Instruction>& code_;
  WarpState state_;
  Lanes live_ = 0;
  /// The lowest rank comes last.
  std::vector<Path> ready_;
  std::vector<Path> at_collectives_;
  std::vector<Path> at_barriers_;
};

}  // namespace emulator
