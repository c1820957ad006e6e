#include "emulator/machine/device.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cfenv>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <string>

#include "emulator/machine/warp.hpp"

namespace emulator {
namespace {

/// A kernel neither sees nor changes the host's rounding, traps and flags.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

std::string readable(std::string_view kernel) {
  const std::string name(kernel);
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return (text ? text.get() : name).substr(0, 1000);
}

std::array<Word, 3> coordinates(Word index, const std::array<Word, 3>& sizes) {
  return {index % sizes[0], index / sizes[0] % sizes[1], index / sizes[0] / sizes[1]};
}

/// Sets `special_registers`, and returns the lanes that have a thread.
Lanes place(const WarpState& warp, const Launch& launch, Word block) {
  const auto block_index = coordinates(block, launch.grid);
  Lanes lanes = 0;
  for (int lane = 0; lane < warp_size; ++lane) {
    const Word thread = warp.first_thread + lane;
    if (thread == launch.threads()) break;
    Register* special = warp.registers;
    for (const auto& triple : {coordinates(thread, launch.block), launch.block, block_index, launch.grid}) {
      for (const Word value : triple) (*special++)[lane] = value;
    }
    (*special)[lane] = lane;
    lanes |= only(lane);
  }
  return lanes;
}

/// Lets the warps past the barrier that they wait at. Returns false if all have left the kernel instead.
bool pass_barrier(const Program& program, int threads, std::vector<Warp>& warps) {
  const Instruction* barrier = nullptr;
  int voters = 0;
  int votes = 0;
  for (Warp& warp : warps) {
    for (const Path path : warp.at_barriers()) {
      if (barrier != nullptr && barrier != &program.code[path.at])
        throw Fault("threads wait at different barriers");
      barrier = &program.code[path.at];
      voters += std::popcount(path.lanes);
      votes += std::popcount(path.lanes & true_lanes(warp.state().registers[barrier->input]));
    }
  }
  if (voters == 0) return false;
  if (voters < threads) throw Fault("some threads have left the kernel while others wait at a barrier");
  for (Warp& warp : warps) warp.pass_barrier(voters, votes);
  return true;
}

}  // namespace

void Device::run(const Program& program, const Launch& launch) {
  const DefaultFloatingPoint environment;
  ++counters.launches;
  const int threads = static_cast<int>(launch.threads());
  Memory memory(allocations, launch.arguments,
                {threads, program.local_bytes, program.static_shared_bytes, launch.dynamic_shared_bytes});

  if (!launch.finds_races) memory.ignore_races();

  const std::size_t warp_count = (threads + warp_size - 1) / warp_size;
  registers_.resize(std::max(registers_.size(), warp_count * program.registers));
  std::vector<Warp> warps;
  for (int first = 0; first < threads; first += warp_size) {
    Register* const registers = &registers_[warps.size() * program.registers];
    for (const auto& [value, index] : program.constants) registers[index].fill(value);
    warps.emplace_back(program, WarpState{registers, &memory, &counters, first});
  }

  std::vector<Word> blocks(launch.grid[0] * launch.grid[1] * launch.grid[2]);
  std::iota(blocks.begin(), blocks.end(), 0);
  std::shuffle(blocks.begin(), blocks.end(), random_);
  for (const Word block : blocks) {
    try {
      run_block(program, launch, block, warps, memory);
    } catch (const Fault& fault) {
      throw Fault(fault.what() + ("\n  in block " + std::to_string(block)) + " of " + readable(program.name));
    }
  }
}

void Device::run_block(const Program& program, const Launch& launch, Word block, std::vector<Warp>& warps,
                       Memory& memory) {
  memory.begin_block();
  std::vector<Warp*> turns;
  for (Warp& warp : warps) {
    warp.start(place(warp.state(), launch, block));
    turns.push_back(&warp);
  }
  do {
    std::shuffle(turns.begin(), turns.end(), random_);
    for (Warp* const warp : turns) warp->run();
    memory.races().synchronise_block();
  } while (pass_barrier(program, static_cast<int>(launch.threads()), warps));
}

}  // namespace emulator
