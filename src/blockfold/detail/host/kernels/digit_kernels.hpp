#pragma once

#include <blockfold/detail/host/grouped/exact/digit_table.hpp>
#include <blockfold/detail/host/grouped/tile_outputs.hpp>
#include <blockfold/detail/host/load/raw_tile.hpp>

namespace blockfold::detail::simd {

/// Adds each value of a tile to its output's total, with no rounding.
void add_digits(const host::TypedTile<float>& tile, const host::TileOutputs& outputs,
                host::DigitTable& table);
void add_digits(const host::TypedTile<double>& tile, const host::TileOutputs& outputs,
                host::DigitTable& table);

}  // namespace blockfold::detail::simd
