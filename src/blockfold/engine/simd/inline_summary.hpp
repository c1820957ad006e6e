#pragma once

#include <blockfold/engine/simd/kernels.hpp>

// Only where the caller's flags allow AVX2, and are known to keep floating-point arithmetic as it is written.
#if defined(__AVX2__) && defined(__FMA__) && defined(__OPTIMIZE__) && __FINITE_MATH_ONLY__ == 0 && \
    !defined(__ASSOCIATIVE_MATH__) && !defined(__CUDACC__) && !defined(__HIPCC__) &&               \
    !defined(__NVCOMPILER) && !defined(__INTEL_LLVM_COMPILER)
#define BLOCKFOLD_INLINE_SUMMARY 1
#include <immintrin.h>

#include <cmath>
#else
#define BLOCKFOLD_INLINE_SUMMARY 0
#endif

namespace blockfold::detail::simd {

/// The loop of `Kernels::summarise`, for compiling into the loop that evaluates a user's function. A separate
/// pass over the tile would leave the memory system idle, which costs such a field up to 1.6 times. It copies
/// the cells to the tile if `Keep`.
template <class T, unsigned Wanted, bool Keep>
class InlineSummary;

#if BLOCKFOLD_INLINE_SUMMARY
// NOLINTBEGIN(portability-simd-intrinsics): Highway is private to the library.
template <class T, unsigned Wanted, bool Keep>
class InlineSummary {
 public:
  static constexpr bool vectors = true;

  explicit InlineSummary(Summary& summary) : summary_(&summary) { summary.totals = {}; }

  [[gnu::always_inline]] void add(const T* cells, T* tile) {
#ifdef __clang__
#pragma clang fp reassociate(off)
#endif
    const __m256d a = take(cells, tile);
    const __m256d b = take(cells + 4, tile + 4);
    const __m256d c = take(cells + 8, tile + 8);
    const __m256d d = take(cells + 12, tile + 12);
    front_sums_ += a + c;
    back_sums_ += b + d;
    if constexpr ((Wanted & want_magnitudes) != 0) magnitudes_ += (abs(a) + abs(c)) + (abs(b) + abs(d));
    if constexpr ((Wanted & want_squares) != 0) {
      front_squares_ = _mm256_fmadd_pd(c, c, _mm256_fmadd_pd(a, a, front_squares_));
      back_squares_ = _mm256_fmadd_pd(d, d, _mm256_fmadd_pd(b, b, back_squares_));
    }
    if constexpr ((Wanted & want_least) != 0) {
      least_ = _mm256_min_pd(least_, _mm256_min_pd(_mm256_min_pd(a, c), _mm256_min_pd(b, d)));
    }
    if constexpr ((Wanted & want_greatest) != 0) {
      greatest_ = _mm256_max_pd(greatest_, _mm256_max_pd(_mm256_max_pd(a, c), _mm256_max_pd(b, d)));
    }
    if (++groups_ % section_groups == 0) end_section();
  }

  [[gnu::always_inline]] void finish() {
    if (groups_ % section_groups != 0) end_section();
  }

 private:
  /// Unlike the intrinsics' types these alias only `T`, so a store does not make the compiler reload the
  /// field.
  using Doubles [[gnu::vector_size(32)]] = double;
  using Cells [[gnu::vector_size(4 * sizeof(T))]] = T;

  [[gnu::always_inline]] static void store(double* to, Doubles values) {
    *reinterpret_cast<Doubles*>(to) = values;
  }

  /// Four cells as doubles.
  [[gnu::always_inline]] static __m256d take(const T* cells, [[maybe_unused]] T* tile) {
    const Cells four = *reinterpret_cast<const Cells*>(cells);
    if constexpr (Keep) *reinterpret_cast<Cells*>(tile) = four;
    __m256d values;
    if constexpr (sizeof(T) == sizeof(double)) {
      values = four;
    } else {
      values = _mm256_cvtps_pd(four);
    }
    // Hides where the values came from, or a multiplication in the user's function might be fused with the
    // sum.
    asm("" : "+x"(values));
    return values;
  }

  [[gnu::always_inline]] static __m256d abs(__m256d values) {
    return _mm256_andnot_pd(_mm256_set1_pd(-0.0), values);
  }

  [[gnu::always_inline]] static void flush(__m256d& sums, double* totals) {
    store(totals, _mm256_load_pd(totals) + sums);
    sums = _mm256_setzero_pd();
  }

  [[gnu::always_inline]] void record(__m256d extremes, Extreme& extreme) const {
    store(extreme.trail[(groups_ - 1) / section_groups], extremes);
  }

  [[gnu::always_inline]] void end_section() {
    flush(front_sums_, summary_->totals.sums);
    flush(back_sums_, summary_->totals.sums + 4);
    if constexpr ((Wanted & want_magnitudes) != 0) flush(magnitudes_, summary_->totals.magnitudes);
    if constexpr ((Wanted & want_squares) != 0) {
      flush(front_squares_, summary_->totals.squares);
      flush(back_squares_, summary_->totals.squares + 4);
    }
    if constexpr ((Wanted & want_least) != 0) record(least_, summary_->least);
    if constexpr ((Wanted & want_greatest) != 0) record(greatest_, summary_->greatest);
  }

  __m256d front_sums_ = _mm256_setzero_pd();
  __m256d back_sums_ = _mm256_setzero_pd();
  __m256d magnitudes_ = _mm256_setzero_pd();
  __m256d front_squares_ = _mm256_setzero_pd();
  __m256d back_squares_ = _mm256_setzero_pd();
  __m256d least_ = _mm256_set1_pd(HUGE_VAL);
  __m256d greatest_ = _mm256_set1_pd(-HUGE_VAL);
  unsigned groups_ = 0;
  Summary* summary_;
};
// NOLINTEND(portability-simd-intrinsics)
#endif

}  // namespace blockfold::detail::simd
