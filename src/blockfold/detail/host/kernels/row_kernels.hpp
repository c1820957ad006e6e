#pragma once

#include <blockfold/detail/host/load/ragged_rows.hpp>

namespace blockfold::detail::simd {

/// `host::RowTaker`, with the widest vectors that this processor has.
void take_ragged_rows(const host::RaggedRows& rows);

}  // namespace blockfold::detail::simd
