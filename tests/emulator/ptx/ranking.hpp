#pragma once

#include <vector>

#include "emulator/ptx/program.hpp"

namespace emulator {

/// Ranks instructions so that a join comes after the branches that lead to it, and a loop's exits after all
/// of the loop. Lanes that always run the lowest rank first then meet again where a GPU's would. The order
/// of the text will not do, because nvcc moves unlikely branches to the end.
///
/// This is Bourdoncle's weak topological order, from Tarjan's strongly connected components.
void rank_instructions(std::vector<Instruction>& code);

}  // namespace emulator
