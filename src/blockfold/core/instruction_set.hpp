#pragma once

#include <blockfold/core/config.hpp>
#include <blockfold/detail/host/kernels/kernels.hpp>

namespace blockfold {

/// Returns the name of the vector instructions that reductions of `float` and `double` use on this processor,
/// such as "AVX2" or "AVX3" (AVX-512). It is "none" if the library was built without Highway.
inline const char* instruction_set() {
#if BLOCKFOLD_HAS_HIGHWAY
  return detail::simd::target();
#else
  return "none";
#endif
}

}  // namespace blockfold
