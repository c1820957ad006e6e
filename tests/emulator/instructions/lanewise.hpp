#pragma once

#include <utility>

#include "emulator/instructions/statement.hpp"
#include "emulator/machine/warp_state.hpp"
#include "emulator/ptx/program.hpp"

namespace emulator {

template <class Function, std::size_t... source>
Operation lanewise(const Statement& statement, Function function,
                   std::index_sequence<source...> /*sources*/) {
  return [operands = statement.exactly<sizeof...(source) + 1>(), function](WarpState& warp, Lanes lanes) {
    // Copies, which the compiler knows that no store to a register changes.
    const Function compute = function;
    Word* const result = warp.registers[operands[0]].data();
    const std::array sources{warp.registers[operands[source + 1]].data()...};
    if (lanes == all_lanes) {
      Register values;
      for (int lane = 0; lane < warp_size; ++lane) values[lane] = compute(sources[source][lane]...);
      std::ranges::copy(values, result);
    } else {
      for_each_lane(lanes, [&](int lane) { result[lane] = compute(sources[source][lane]...); });
    }
  };
}

/// The operation that sets the first operand to a function of the others, in each lane by itself.
template <std::size_t sources, class Function>
Operation lanewise(const Statement& statement, Function function) {
  return lanewise(statement, function, std::make_index_sequence<sources>());
}

}  // namespace emulator
