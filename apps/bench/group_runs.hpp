#pragma once

#include "runs.hpp"

// Each adds blockfold, as the columns "block" and "lambda" or as "blockfold", and its rivals.

namespace bench {

/// The sum over one axis of a single cube, against a range over rows of outputs.
void add_axis_sum(Runs& runs, const Cells& cells, int axis);

/// The sums of segments of random lengths, from 1 to twice `mean_length`, against a team for each and a
/// thread for each.
void add_segments(Runs& runs, int segments, int mean_length);

}  // namespace bench
