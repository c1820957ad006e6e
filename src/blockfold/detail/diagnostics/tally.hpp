#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <blockfold/core/ranks.hpp>
#include <blockfold/detail/diagnostics/words.hpp>
#include <blockfold/detail/ranks/packed_totals.hpp>

namespace blockfold::detail::diagnostics {

/// A leaf's state for each output, on the host: first of this rank's cells, and then of all.
struct Tally {
  Tally() = default;
  /// Of no cells.
  Tally(const Plan& plan, const Leaf& leaf);

  /// A leaf that is a total uses `totals`, and any other uses `words`.
  PackedTotals totals{0, 0};
  std::vector<Word> words;
  /// For a count, how many of its cells are this rank's.
  std::int64_t own_cells = 0;
};

/// Collective. Merges the tallies of some leaves across the ranks: in one round that settles which digits are
/// in use, and one that sends them. It throws on all ranks if any has a failure, or their signatures differ.
void merge_across(const Transport& transport, const Plan& plan, std::span<const int> leaves,
                  std::vector<Tally>& tallies, const Failure& failure, Signature signature);

/// A rank that has no plan calls this in place of `merge_across`. The other ranks throw the failure, and this
/// one does not.
void report_failure(const Transport& transport, const Failure& failure);

}  // namespace blockfold::detail::diagnostics
