#pragma once

#include <algorithm>
#include <cstdint>

#include <blockfold/detail/quantile/sieve.hpp>

// The host's arithmetic on tallies, which are unsigned integers of several words.

namespace blockfold::detail::quantile {

/// Whether a weight's bits are those of a finite number that is not negative.
inline bool is_ordinary(Word weight) { return weight < infinite_weight; }

inline bool is_negative(Word weight) { return weight > sign_bit && weight <= (sign_bit | infinite_weight); }

/// The biased exponent of a weight, which a subnormal one shares with the least normal one.
inline int exponent_of(Word weight) { return std::max(static_cast<int>(weight >> 52U), 1); }

inline Word mantissa_of(Word weight) { return weight - (static_cast<Word>(exponent_of(weight) - 1) << 52U); }

/// For the weights from one biased exponent to another.
inline WeightScale scale_between(int least, int greatest) {
  return {least / 64, greatest / 64 - least / 64 + 1 + WeightScale::headroom};
}

inline bool is_in_scale(const WeightScale& scale, int exponent) {
  return exponent / 64 >= scale.first_limb &&
         exponent / 64 + WeightScale::headroom < scale.first_limb + scale.limbs;
}

/// Adds `multiple` times the last bit of a weight that has this biased exponent.
inline void add_multiple(Word* limbs, const WeightScale& scale, Word multiple, unsigned exponent) {
  Word* next = limbs + (exponent / 64 - scale.first_limb);
  const Word low = multiple << exponent % 64;
  *next += low;
  Word carry = (multiple >> 1U >> (63 - exponent % 64)) + (*next < low ? 1 : 0);
  while ((*++next += carry) < carry) carry = 1;
}

/// Adds an ordinary weight, unless it is beyond the scale.
inline bool add_weight(Word* limbs, const WeightScale& scale, Word weight) {
  if (!is_in_scale(scale, exponent_of(weight))) return weight == 0;
  add_multiple(limbs, scale, mantissa_of(weight), exponent_of(weight));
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
