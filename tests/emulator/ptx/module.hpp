#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "emulator/machine/allocations.hpp"
#include "emulator/ptx/lexer.hpp"

namespace emulator {

/// A parameter, or a variable in any kind of memory.
struct Variable {
  std::string_view name;
  Word element_bytes = 0;
  /// Zero for an array of no stated size, which is how a kernel names its dynamic shared memory.
  Word bytes = 0;
  Word alignment = 0;
};

/// Reads a declaration such as `.align 8 .b8 name[24]`.
Variable read_variable(Lexer& lexer);

struct Function {
  /// Its results, and then its arguments.
  std::vector<Variable> parameters;
  /// None for a function that the driver supplies.
  std::optional<std::string_view> body;
  Word most_threads = 1024;
};

/// The declarations in the PTX of one source file. The text must outlive it.
struct Module {
  /// Gives each global variable its memory and its first value.
  Module(std::string_view text, Allocations& allocations);

  std::map<std::string_view, Function> functions;
  std::map<std::string_view, Word> global_addresses;
  std::map<std::string_view, Variable> shared_variables;
};

}  // namespace emulator
