#pragma once

// What the SIMD folds share that are compiled into the loop that evaluates a user's function. A separate pass
// over the tile would leave the memory system idle, which costs such a field up to 1.6 times.

// Only where the caller's flags allow AVX2, and are known to keep floating-point arithmetic as it is written.
#if defined(__AVX2__) && defined(__FMA__) && defined(__OPTIMIZE__) && __FINITE_MATH_ONLY__ == 0 && \
    !defined(__ASSOCIATIVE_MATH__) && !defined(__CUDACC__) && !defined(__HIPCC__) &&               \
    !defined(__NVCOMPILER) && !defined(__INTEL_LLVM_COMPILER)
#define BLOCKFOLD_INLINE_FOLDS 1
#include <immintrin.h>

namespace blockfold::detail::simd {

/// Four cells as doubles. They are copied to the tile if `Keep`.
template <bool Keep, class T>
[[gnu::always_inline]] inline __m256d take_four(const T* cells, [[maybe_unused]] T* tile) {
  // Unlike the intrinsics' types this aliases only `T`, so a store does not make the compiler reload the
  // field.
  using Cells [[gnu::vector_size(4 * sizeof(T))]] = T;
  const Cells four = *reinterpret_cast<const Cells*>(cells);
  if constexpr (Keep) *reinterpret_cast<Cells*>(tile) = four;
  __m256d values;
  if constexpr (sizeof(T) == sizeof(double)) {
    values = four;
  } else {
    values = _mm256_cvtps_pd(four);  // NOLINT(portability-simd-intrinsics)
  }
  // Hides where the values came from, or a multiplication in the user's function might be fused with the sum.
  asm("" : "+x"(values));
  return values;
}

}  // namespace blockfold::detail::simd
#else
#define BLOCKFOLD_INLINE_FOLDS 0
#endif
