#pragma once

#include <algorithm>
#include <cstdint>

#include <blockfold/detail/quantile/sieve.hpp>

// The host's arithmetic on tallies, which are unsigned integers of several words.

namespace blockfold::detail::quantile {

/// Whether a weight's bits are those of a finite number that is not negative.
inline bool is_ordinary(Word weight) { return weight < infinite_weight || weight == sign_bit; }

inline bool is_negative(Word weight) { return weight > sign_bit && weight <= (sign_bit | infinite_weight); }

inline bool is_zero(Word weight) { return (weight & ~sign_bit) == 0; }

/// The biased exponent of a weight, which a subnormal one shares with the least normal one.
inline int exponent_of(Word weight) { return std::max(static_cast<int>(weight >> 52U), 1); }

inline Word mantissa_of(Word weight) { return weight - (static_cast<Word>(exponent_of(weight) - 1) << 52U); }

/// For the weights from one biased exponent to another.
inline WeightScale scale_between(int least, int greatest) {
  return {least / 64, greatest / 64 - least / 64 + 1 + WeightScale::headroom};
}

/// Adds an ordinary weight, unless it is beyond the scale.
inline bool add_weight(Word* limbs, const WeightScale& scale, Word weight) {
  if (is_zero(weight)) return true;
  const int exponent = exponent_of(weight);
  const int limb = exponent / 64 - scale.first_limb;
  if (limb < 0 || limb + WeightScale::headroom >= scale.limbs) return false;
  const auto shift = static_cast<unsigned>(exponent) % 64;
  const Word low = mantissa_of(weight) << shift;
  limbs[limb] += low;
  Word carry = (mantissa_of(weight) >> 1U >> (63 - shift)) + (limbs[limb] < low ? 1 : 0);
  Word* next = limbs + limb + 1;
  for (; (*next += carry) < carry; ++next) carry = 1;
  return true;
}

inline void note_stray(Strays& strays, const WeightScale& scale, Word weight) {
  const int limb = exponent_of(weight) / 64 - scale.first_limb;
  if (limb < 0) {
    strays.limbs_below = std::max<Word>(strays.limbs_below, -limb);
  } else {
    strays.limbs_above = std::max<Word>(strays.limbs_above, limb + WeightScale::headroom + 1 - scale.limbs);
  }
}

/// No count or sum carries into the next, so this adds whole tables too.
inline void add_words(Word* sum, const Word* term, std::int64_t words) {
  Word carry = 0;
  for (std::int64_t word = 0; word < words; ++word) {
    const Word part = term[word] + carry;
    sum[word] += part;
    carry = part < carry || sum[word] < part ? 1 : 0;
  }
}

inline void subtract_words(Word* difference, const Word* term, int words) {
  Word borrow = 0;
  for (int word = 0; word < words; ++word) {
    const Word part = term[word] + borrow;
    borrow = part < borrow || difference[word] < part ? 1 : 0;
    difference[word] -= part;
  }
}

inline bool is_less(const Word* left, const Word* right, int words) {
  while (words > 1 && left[words - 1] == right[words - 1]) --words;
  return left[words - 1] < right[words - 1];
}

}  // namespace blockfold::detail::quantile
