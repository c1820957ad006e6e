#include "support/instruction_sets.hpp"

#include <blockfold/core/config.hpp>

#if BLOCKFOLD_HAS_HIGHWAY
#include <blockfold/detail/host/kernels/targets.hpp>

#include <hwy/targets.h>
#endif

namespace test {

std::vector<std::int64_t> instruction_sets() {
#if BLOCKFOLD_HAS_HIGHWAY
  static const std::vector<std::int64_t> sets = hwy::SupportedAndGeneratedTargets();
  return sets;
#else
  return {0};
#endif
}

void limit_instruction_set([[maybe_unused]] std::int64_t set) {
#if BLOCKFOLD_HAS_HIGHWAY
  hwy::SetSupportedTargetsForTest(set);
#endif
}

}  // namespace test
