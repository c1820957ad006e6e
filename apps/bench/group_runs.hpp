#pragma once

#include "runs.hpp"

// Each adds blockfold, as the columns "block" and "lambda" or as "blockfold", and its rivals.

namespace bench {

/// The sum over one axis of a single cube, against a range over rows of outputs.
void add_axis_sum(Runs& runs, const Cells& cells, int axis);

/// The sums of segments of random lengths, from 1 to twice `mean_length`, against a team for each and a
/// thread for each.
void add_segments(Runs& runs, int segments, int mean_length);

/// The column density of a mesh of three levels, each so many blocks of 16³ across, against a range over
/// blocks.
void add_projection(Runs& runs, int blocks_across, int level);

/// The means of 2³ cells of that mesh into a `MeshArray`, against a `for_each` over the array.
void add_mesh_coarsening(Runs& runs, int blocks_across);

}  // namespace bench
