#pragma once

#include <array>
#include <cstdint>

#include <blockfold/core/collective.hpp>
#include <blockfold/engine/shape.hpp>

namespace blockfold::detail {

/// What the ranks must settle before they can number the outputs alike.
struct Agreement {
  /// The indices that the cells span on each axis.
  std::array<std::int64_t, host::max_rank> begin{};
  std::array<std::int64_t, host::max_rank> end{};
  /// A rank that has no cells does not widen the spans of one that has.
  bool has_cells = false;
  /// If the first axis numbers blocks, how many the ranks hold.
  std::int64_t blocks = 0;
  Signature signature;
};

/// One collective, which widens the spans to those of all ranks. Throws on them all if any had trouble, their
/// signatures differ, or they share blocks.
void agree(const Transport& transport, Agreement& agreement, const Trouble& trouble);

}  // namespace blockfold::detail
