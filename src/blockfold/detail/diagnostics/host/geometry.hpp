#pragma once

#include <blockfold/detail/diagnostics/engine.hpp>
#include <blockfold/detail/diagnostics/host/tile.hpp>

// The columns that come from where a tile's cells are, and from their keys.

namespace blockfold::detail::diagnostics {

void find_positions(const Tile& tile, int axis, double* column);
void find_volumes(const Tile& tile, double* column);

/// Each of these two takes `outputs` one axis further: it multiplies by the scale's entries, and adds the
/// cell's.
void add_bins(const Known& known, int scale, const double* keys, int count, int* outputs);
void add_cells(const Plan& plan, int scale, std::int64_t part, const Tile& tile, int* outputs);

/// Multiplies a column by the share that this part has of each cell.
void apply_shares(const Plan& plan, int scale, std::int64_t part, const Tile& tile, Shares& shares,
                  double* column);

}  // namespace blockfold::detail::diagnostics
