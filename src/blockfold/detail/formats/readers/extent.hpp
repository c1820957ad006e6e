#pragma once

#include <cstdint>
#include <functional>

#include <blockfold/formats/grid.hpp>

namespace blockfold::formats::detail {

/// The domain that a grid's blocks span along an axis, where each level halves the cells. `face(line, index)`
/// is a face of one of the grid's lines. The cells are left unknown unless they line up on the root level.
Extent extent_of(const Grid& grid, int axis, const std::function<double(int, std::int64_t)>& face,
                 bool is_even);

}  // namespace blockfold::formats::detail
