#include "support/instruction_sets.hpp"

#include <blockfold/core/config.hpp>

#if BLOCKFOLD_HAS_HIGHWAY
#include <hwy/targets.h>
#endif

namespace test {

std::vector<std::int64_t> instruction_sets() {
#if BLOCKFOLD_HAS_HIGHWAY
  static const std::vector<std::int64_t> sets = [] {
    std::vector<std::int64_t> found;
    for (const std::int64_t set : hwy::SupportedAndGeneratedTargets()) {
      // The library is not compiled for these.
      constexpr std::int64_t left_out = HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV;
      if ((set & left_out) == 0) found.push_back(set);
    }
    return found;
  }();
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
