#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "emulator/machine/device.hpp"

namespace emulator {

struct Outcome {
  /// The last value of `%d` in each thread.
  std::vector<Word> results;
  Counters counters;
  std::string fault;
};

/// Runs some PTX in one block. It finds its thread's number in `%t`, a word of global memory for that thread
/// at
/// `%own`, and 1024 bytes of shared memory at `tile`.
inline Outcome run_ptx(const std::string& body, Word threads = 1, const std::string& declarations = "") {
  const std::string text = ".version 9.0\n.target sm_90\n.extern .shared .align 8 .b8 tile[];\n" +
                           declarations + R"(
    .visible .entry kernel(.param .u64 .ptr .align 1 results) {
      .reg .b64 %a, %b, %d, %t, %own;
      .reg .pred %p<2>;
      ld.param.u64 %own, [results];
      mov.u32 %t, %tid.x;
      mad.wide.u32 %own, %t, 8, %own;
      mov.b64 %d, 0;
    )" + body + "\nst.global.u64 [%own], %d; }";
  Device device;
  const Word results = device.allocations.allocate(threads * sizeof(Word), Placement::device);
  Launch launch{.block = {threads, 1, 1},
                .dynamic_shared_bytes = 1024,
                .arguments = std::vector<std::byte>(sizeof results)};
  std::memcpy(launch.arguments.data(), &results, sizeof results);
  Outcome outcome;
  try {
    const Module module(text, device.allocations);
    device.run(assemble(module, "kernel"), launch);
    outcome.results.resize(threads);
    std::memcpy(outcome.results.data(), host_pointer(results), threads * sizeof(Word));
  } catch (const Fault& fault) {
    outcome.fault = fault.what();
  }
  outcome.counters = device.counters;
  return outcome;
}

}  // namespace emulator
