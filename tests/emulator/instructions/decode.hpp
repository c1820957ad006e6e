#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "emulator/instructions/statement.hpp"
#include "emulator/machine/warp_state.hpp"
#include "emulator/ptx/program.hpp"

namespace emulator {

/// Faults unless it understands the whole statement.
Instruction decode(Statement statement);

Operation nothing();
Operation failing(const std::string& message);

/// A call of `printf` or of a failed `assert`, given the addresses of its parameters.
Operation driver_function(std::string_view name, const std::vector<Word>& parameters);

// Each of these decodes a family of instructions, and returns no operation for a name outside it.

Operation decode_move(Statement& statement, Type type);
Operation decode_integer(Statement& statement, Type type);
Operation decode_bits(Statement& statement, Type type);
Operation decode_real(Statement& statement, Type type);
Operation decode_conversion(Statement& statement);
Operation decode_memory(Statement& statement);
Instruction decode_synchronisation(Statement& statement);

/// Takes a modifier such as `.rz` or `.rmi`, and returns the mode for `rounded`.
int take_rounding(Statement& statement, bool to_integer);
Operation rounded(int mode, Operation operation);

}  // namespace emulator
