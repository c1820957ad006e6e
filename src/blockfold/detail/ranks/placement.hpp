#pragma once

#include <array>
#include <cstdint>

#include <blockfold/detail/domain/shape.hpp>
#include <blockfold/detail/ranks/state_table.hpp>

namespace blockfold::detail {

/// Where one rank's outputs lie among those of all ranks. Both are numbered with the last axis fastest.
struct Placing {
  host::Shape own;
  host::Shape whole;
  /// The index in the whole of the rank's first output.
  std::array<std::int64_t, host::max_rank> offset;

  bool is_identity() const;
};

/// Copies each row of `own` to its place in `whole`, and gives the other rows `state`, which it then
/// overwrites. A rank with no cells may have rows outside the whole, and those are left out.
void place_rows(const StateTable& own, const Placing& placing, void* state, StateTable& whole);

}  // namespace blockfold::detail
