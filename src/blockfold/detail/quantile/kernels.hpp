#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <blockfold/detail/quantile/sample_field.hpp>
#include <blockfold/detail/support/contraction.hpp>

// The kernels that run on any backend. `Samples` is a `SampleField`.

namespace blockfold::detail::quantile {

/// Every bit of the result depends on every bit of the word.
KOKKOS_FORCEINLINE_FUNCTION Word scramble(Word word) {
  for (int round = 0; round < 3; ++round) word = (word ^ word >> 31U) * 0x9e3779b97f4a7c15U + 1;
  return word ^ word >> 31U;
}

/// A random cell from each run, so that no period in the field can mislead the sample.
template <bool OnHost, class Samples>
struct DrawKernel {
  Samples samples;
  Sample* drawn;
  std::int64_t count;
  Word seed;

  BLOCKFOLD_NO_CONTRACTION KOKKOS_FUNCTION void operator()(std::int64_t run) const {
    const auto& domain = domain_of(samples);
    const std::int64_t first = share_begin(domain.size(), count, run);
    const auto length = static_cast<Word>(share_begin(domain.size(), count, run + 1) - first);
    const std::int64_t place = first + static_cast<std::int64_t>(scramble(seed << 32U | run) % length);
    if constexpr (PiecewiseField<Samples>) {
      samples.template load<OnHost>(pieces_of(domain).at(place).cell, drawn[run]);
    } else {
      samples.template load<OnHost>(cell_at(domain, place), drawn[run]);
    }
  }
};

/// A pass with one thread for each cell. The atomics are on integers, so their order does not matter.
template <bool OnHost, class Samples>
struct SieveKernel {
  Samples samples;
  Sieve sieve;

  template <class... Indices>
  BLOCKFOLD_NO_CONTRACTION KOKKOS_FUNCTION void operator()(Indices... indices) const {
    Sample sample{};
    samples.template load<OnHost>(Coordinates<Samples::rank, typename Samples::index_type>(indices...),
                                  sample);
    if (sample.group < 0) return;
    // Neighbours on any axis mostly take different copies of the tallies.
    unsigned mixed = 0;
    ((mixed = mixed * 37 + static_cast<unsigned>(indices)), ...);
    Word* const tallies = sieve.tallies + mixed % static_cast<unsigned>(sieve.copies) * sieve.pitch;
    const Word weight = sample.weight;
    const bool ordinary = weight < infinite_weight;
    const std::int64_t slot = ordinary ? sift(sample) : bracket_slots * sieve.firsts[sample.group + 1] + 1;
    Word* const tally = tallies + (slot + last_slots * sample.group) * (1 + sieve.scale.limbs);
    Kokkos::atomic_add(tally, Word{1});
    if (ordinary && weight != 0 && sieve.scale.limbs > 0) add_weight(tally + 1, weight);
    if (weight > sign_bit && weight <= (sign_bit | infinite_weight))
      Kokkos::atomic_max(&sieve.strays->negative, weight);
  }

 private:
  /// Keeps the cell if it is inside a bracket. The slot that it returns counts only those of brackets.
  KOKKOS_FUNCTION std::int64_t sift(const Sample& sample) const {
    std::int64_t index = sieve.firsts[sample.group];
    const std::int64_t beyond = sieve.firsts[sample.group + 1];
    for (std::int64_t end = beyond; index < end;) {
      const std::int64_t middle = (index + end) / 2;
      if (sieve.brackets[middle].upper < sample.ordinal) {
        index = middle + 1;
      } else {
        end = middle;
      }
    }
    const std::int64_t first = bracket_slots * index;
    if (index == beyond) return first;
    Bracket& bracket = sieve.brackets[index];
    if (sample.ordinal < bracket.lower) return first + slot_below;
    if (sample.ordinal == bracket.lower) return first + slot_at_lower;
    if (sample.ordinal == bracket.upper) return first + slot_at_upper;
    const std::int64_t place =
        bracket.room > 0 ? Kokkos::atomic_fetch_add(&bracket.claimed, std::int64_t{1}) : 0;
    if (place < bracket.room) {
      sieve.ordinals[bracket.start + place] = sample.ordinal;
      if (sieve.scale.limbs > 0) sieve.weights[bracket.start + place] = sample.weight;
    }
    return first + slot_inside;
  }

  KOKKOS_FUNCTION void add_weight(Word* limbs, Word weight) const {
    const int exponent = Kokkos::max(static_cast<int>(weight >> 52U), 1);
    const int limb = exponent / 64 - sieve.scale.first_limb;
    const int excess = limb + WeightScale::headroom + 1 - sieve.scale.limbs;
    if (limb < 0) return Kokkos::atomic_max(&sieve.strays->limbs_below, static_cast<Word>(-limb));
    if (excess > 0) return Kokkos::atomic_max(&sieve.strays->limbs_above, static_cast<Word>(excess));
    const Word mantissa = weight - (static_cast<Word>(exponent - 1) << 52U);
    const auto shift = static_cast<unsigned>(exponent) % 64;
    Word term = mantissa << shift;
    Word higher = mantissa >> 1U >> (63 - shift);
    // The thread whose addition wraps a limb round is the one that carries.
    for (Word* next = limbs + limb; (term | higher) != 0; ++next, higher = 0)
      term = higher + (Kokkos::atomic_fetch_add(next, term) + term < term ? 1 : 0);
  }
};

struct CopyWords {
  Word* to;
  const Word* from;

  KOKKOS_FUNCTION void operator()(std::int64_t word) const { to[word] = from[word]; }
};

}  // namespace blockfold::detail::quantile
