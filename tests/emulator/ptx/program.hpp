#pragma once

#include <array>
#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "emulator/machine/lanes.hpp"
#include "emulator/ptx/module.hpp"

namespace emulator {

struct WarpState;

/// What an instruction does to the registers and the memory of some lanes.
using Operation = std::function<void(WarpState&, Lanes)>;

/// Where a thread goes after an instruction.
enum class Flow : std::uint8_t {
  next,
  branch,
  /// To the target whose number is in the register `input`.
  table,
  exit,
  /// On, once the whole block has arrived.
  barrier,
  /// On, once the lanes in the register `members` have arrived.
  collective,
};

struct Instruction {
  Flow flow = Flow::next;
  /// The predicate that a thread needs, if any, and its value.
  bool guard_value = true;
  int guard = -1;
  /// Lanes that have diverged run the instruction of lowest rank first.
  int rank = 0;
  /// The register that a thread brings to a table, a barrier or a collective.
  int input = 0;
  int members = 0;
  Operation operation;
  std::vector<int> targets;
  std::string_view text;
};

/// The first registers of every program.
inline constexpr std::array<std::string_view, 15> special_registers{
    "%tid.x",   "%tid.y",    "%tid.z",    "%ntid.x",   "%ntid.y", "%ntid.z", "%ctaid.x", "%ctaid.y",
    "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z", "%laneid", "_",       "%carry"};
inline constexpr int unused_register = special_registers.size() - 2;
inline constexpr int carry_register = special_registers.size() - 1;

/// A kernel that is ready to run. Each of its calls has been replaced by the function's body.
struct Program {
  struct Argument {
    Word offset;
    Word bytes;
  };

  std::string_view name;
  std::vector<Instruction> code;
  int registers = special_registers.size();
  /// Every operand is a register. These are the ones that hold constants, by value.
  std::map<Word, int> constants;
  std::vector<Argument> arguments;
  Word argument_bytes = 0;
  Word local_bytes = 0;
  Word static_shared_bytes = 0;
  Word most_threads = 0;
};

/// An instruction that the emulator does not know becomes one that faults when a thread reaches it.
Program assemble(const Module& module, std::string_view kernel);

}  // namespace emulator
