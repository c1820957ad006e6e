#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <blockfold/detail/quantile/sieve.hpp>

// What a sample suggests for a pass: where to put its brackets, and the scale of its weights. A poor sample
// can change only how many passes there are.

namespace blockfold::detail::quantile {

/// A sampled cell whose weight is ordinary.
struct Drawn {
  std::int64_t group;
  Ordinal ordinal;
  double weight;
  /// Whether it is this rank's.
  bool own;
};

/// The ordinals from `lower` to `upper`, both included.
struct Range {
  Ordinal lower;
  Ordinal upper;

  static Range all_of(Kind kind);
};

/// The samples that have a group and an ordinary weight, sorted by group and ordinal. `count` of them, from
/// `first_own` on, are this rank's.
std::vector<Drawn> sort_samples(const std::vector<Sample>& samples, std::int64_t first_own,
                                std::int64_t count);

/// A scale that holds the sampled weights, and a little beyond.
WeightScale likely_scale(std::span<const Drawn> samples);

/// Those of the sorted samples that are in a range of one group.
std::span<const Drawn> within(std::span<const Drawn> samples, std::int64_t group, const Range& range);

/// Appends brackets that very probably hold the picks of one group, by Floyd and Rivest's method.
void bracket_shares(std::span<const Drawn> samples, const Request& request, std::vector<Bracket>& brackets);

/// Appends brackets whose ends cut a range, from which the samples come, into about so many equal parts.
void split_range(std::span<const Drawn> samples, const Range& range, Kind kind, std::int64_t parts,
                 std::vector<Bracket>& brackets);

}  // namespace blockfold::detail::quantile
