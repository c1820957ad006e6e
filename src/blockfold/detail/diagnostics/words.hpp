#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>

#include <blockfold/detail/diagnostics/cells.hpp>
#include <blockfold/detail/diagnostics/language/plan.hpp>
#include <blockfold/detail/quantile/sieve.hpp>
#include <blockfold/detail/reducer/cell_hash.hpp>
#include <blockfold/detail/support/floating.hpp>

// The states that are not totals. Each is a few integers:
//
//   count      the count
//   extreme    its score
//   place      its score, owner, block and level, and for each axis its middle, ratio and position
//   hash       the words of a `Digest`

namespace blockfold::detail::diagnostics {

using Word = std::int64_t;

/// The score of no cell.
inline constexpr Word no_score = std::numeric_limits<Word>::max();

inline constexpr int place_owner = 1;
inline constexpr int place_block = 2;
inline constexpr int place_level = 3;
inline constexpr int place_axes = 4;

/// An integer with the order of a number, in which -0 comes before +0. It is its own inverse.
KOKKOS_FORCEINLINE_FUNCTION Word in_order(Word bits) { return bits < 0 ? bits ^ no_score : bits; }

/// The least score wins, and that of NaN is the least of all.
KOKKOS_FORCEINLINE_FUNCTION Word score_of(double value, bool seeks_greatest) {
  return is_nan(value) ? ~no_score : in_order(bits_of(value)) ^ (seeks_greatest ? -1 : 0);
}

inline double value_of(Word score, bool seeks_greatest) {
  if (score == no_score) return seeks_greatest ? -infinity<double>() : infinity<double>();
  return score == ~no_score ? quiet_nan<double>()
                            : Kokkos::bit_cast<double>(in_order(seeks_greatest ? ~score : score));
}

/// Where a cell's middle is along an axis, in half-cells of its level. Ties go to the first.
struct Middle {
  Word halves;
  Word ratio;

  /// Negative if this comes first, and zero if the two coincide.
  KOKKOS_FORCEINLINE_FUNCTION Word compared_with(const Middle& other) const {
    if (ratio == other.ratio) return halves - other.halves;
    return ratio < other.ratio ? halves * (other.ratio / ratio) - other.halves
                               : halves - other.halves * (ratio / other.ratio);
  }
};

KOKKOS_FORCEINLINE_FUNCTION Middle middle_of(const Line& line, std::int64_t index, bool is_staggered) {
  return {2 * (line.first + index) + (is_staggered ? 0 : 1), line.ratio};
}

/// The same as `hash::key_of`, for any rank.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t key_at(const Patch& patch, const std::int64_t* indices) {
  std::uint64_t key = 0;
  for (int axis = 0; axis < patch.rank; ++axis)
    key = (key + static_cast<std::uint64_t>(patch.lines[axis].first + indices[axis])) * hash::index_factor;
  return key + (static_cast<std::uint64_t>(patch.level) + 1) * hash::level_factor;
}

/// Counts a hash, or a sum of them, at a cell.
KOKKOS_FORCEINLINE_FUNCTION void add_hash(std::uint64_t* digest, const Patch& patch,
                                          const std::int64_t* indices, std::uint64_t sum) {
  digest[0] += sum;
  digest[1] += sum * static_cast<std::uint64_t>(patch.level);
  for (int axis = 0; axis < patch.rank; ++axis)
    digest[axis + 2] += sum * static_cast<std::uint64_t>(patch.lines[axis].first + indices[axis]);
}

/// A cell as the search for quantiles sees it. `weights` may be null.
KOKKOS_FORCEINLINE_FUNCTION quantile::Sample sample_at(int index, const double* values, const double* weights,
                                                       int group) {
  const double weight = is_nan(values[index]) ? quiet_nan<double>() : weights != nullptr ? weights[index] : 1;
  return {in_order(bits_of(values[index])), static_cast<quantile::Word>(weight != 0 ? bits_of(weight) : 0),
          group};
}

/// How the states of one leaf start and merge.
struct WordRules {
  WordRules(const Plan& plan, const Leaf& leaf);

  Word identity() const { return adds ? 0 : no_score; }
  void merge(Word* state, const Word* other) const;

  /// Whether the words add up. Otherwise the better state replaces the other.
  bool adds;
  int width;
};

/// Writes the state of a place.
void describe_place(Word* state, Word score, const Plan& plan, int owner, const Patch& patch,
                    std::int64_t offset);

}  // namespace blockfold::detail::diagnostics
