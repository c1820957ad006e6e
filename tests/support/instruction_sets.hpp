#pragma once

#include <cstdint>
#include <vector>

namespace test {

/// The instruction sets that both the library and this processor have. Without Highway there is one, 0.
std::vector<std::int64_t> instruction_sets();

/// Makes the library choose that set, or with 0 the best again.
void limit_instruction_set(std::int64_t set);

}  // namespace test
