#pragma once

#include <cstddef>
#include <cstdint>

#include <blockfold/detail/io/hdf5/stored.hpp>

#include "cli/model/shapes.hpp"

namespace cli {

/// The most cells in a piece. Its values and their volumes stay in a core's own cache while it is reduced.
inline constexpr std::int64_t piece_cells = 1 << 15;

double declared_bytes(const Shape& shape, std::size_t cell_bytes);

/// Throws if an array of `stored`'s type declares far more cells than files of `held` bytes could hold.
void check_declared_size(const hdf5::Stored& stored, const Shape& shape, double held);

}  // namespace cli
