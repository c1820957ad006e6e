#pragma once

#include <cstdint>

#include <blockfold/engine/simd/exact_kernels.hpp>
#include <blockfold/engine/simd/inline_cells.hpp>

namespace blockfold::detail::simd {

/// One round of `ExactKernel::add`, for compiling into the loop that evaluates a user's function. It copies
/// the cells to the tile, in case one round from `top` does not hold them.
template <class T>
class InlinePeel;

#if BLOCKFOLD_INLINE_FOLDS
// NOLINTBEGIN(portability-simd-intrinsics): Highway is private to the library.
template <class T>
class InlinePeel {
  using Words [[gnu::vector_size(32)]] = std::uint64_t;

 public:
  static constexpr bool vectors = true;

  InlinePeel(int top, FirstRound& result) : shifter_(_mm256_set1_pd(shifter(top, 0))), result_(&result) {}

  [[gnu::always_inline]] void add(const T* cells, T* tile) {
    peel(take_four<true>(cells, tile), front_);
    peel(take_four<true>(cells + 4, tile + 4), back_);
    peel(take_four<true>(cells + 8, tile + 8), front_);
    peel(take_four<true>(cells + 12, tile + 12), back_);
  }

  [[gnu::always_inline]] void finish() const {
    result_->bits = multiples_[0] + multiples_[1] + multiples_[2] + multiples_[3];
    _mm256_storeu_pd(result_->remainders, front_);
    _mm256_storeu_pd(result_->remainders + 4, back_);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(result_->largest), largest_);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(result_->smallest), smallest_);
  }

 private:
  [[gnu::always_inline]] void peel(__m256d values, __m256d& remainders) {
#ifdef __clang__
#pragma clang fp reassociate(off)
#endif
    const Words sizes = reinterpret_cast<Words>(values) + reinterpret_cast<Words>(values);
    largest_ = _mm256_max_epu32(largest_, reinterpret_cast<__m256i>(sizes));
    smallest_ = _mm256_min_epu32(smallest_, reinterpret_cast<__m256i>(sizes - 1));
    const __m256d shifted = values + shifter_;
    multiples_ += reinterpret_cast<Words>(shifted);
    remainders += values - (shifted - shifter_);
  }

  __m256d shifter_;
  Words multiples_{};
  __m256d front_ = _mm256_setzero_pd();
  __m256d back_ = _mm256_setzero_pd();
  __m256i largest_ = _mm256_setzero_si256();
  __m256i smallest_ = _mm256_set1_epi32(-1);
  FirstRound* result_;
};
// NOLINTEND(portability-simd-intrinsics)
#endif

}  // namespace blockfold::detail::simd
