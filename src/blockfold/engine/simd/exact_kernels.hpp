#pragma once

#include <blockfold/engine/host/tile.hpp>
#include <blockfold/engine/simd/exponent_table.hpp>

namespace blockfold::detail::simd {

/// The bits in which a tile's values are expected to lie: each magnitude is below 2^`top`, and is used up by
/// `rounds` rounds of peeling. With no rounds, the values are expected to need the table.
struct Window {
  int top = 0;
  int rounds = 0;
};

/// Adds a tile's values to `total` with no rounding; some may stay in `table` until that is drained. `window`
/// is a guess, which saves a pass if it is right, and is updated for the next tile.
template <class T>
void add_exactly(const host::RawTile& tile, Window& window, ExponentTable& table, const ExactSink& total);

template <>
void add_exactly<float>(const host::RawTile& tile, Window& window, ExponentTable& table,
                        const ExactSink& total);

template <>
void add_exactly<double>(const host::RawTile& tile, Window& window, ExponentTable& table,
                         const ExactSink& total);

}  // namespace blockfold::detail::simd
