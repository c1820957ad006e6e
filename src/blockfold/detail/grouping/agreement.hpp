#pragma once

#include <array>
#include <cstdint>

#include <blockfold/detail/domain/shape.hpp>
#include <blockfold/detail/ranks/collective.hpp>

namespace blockfold::detail {

/// What the ranks must settle before they can number the outputs alike.
struct Agreement {
  /// The indices that the cells span on each axis.
  std::array<std::int64_t, host::max_rank> begin{};
  std::array<std::int64_t, host::max_rank> end{};
  /// A rank that has no cells does not widen the spans of one that has.
  bool has_cells = false;
  /// Whether the first of those indices decide which cells share an output. It is not merged.
  bool needs_origin = false;
  /// If the first axis numbers blocks, how many the ranks hold.
  std::int64_t blocks = 0;
  Signature signature;
  /// Of the indices that the outputs stand for, if those depend on this rank's field.
  Signature position;
};

/// One collective, which widens the spans to those of all ranks. Throws on them all if any had failure, their
/// signatures differ, or they share blocks. With `stages` it does so in those, which the agreement must
/// outlast.
void agree(const Transport& transport, Agreement& agreement, const Failure& failure,
           Stages* stages = nullptr);

}  // namespace blockfold::detail
