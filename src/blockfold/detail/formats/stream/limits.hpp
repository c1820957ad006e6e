#pragma once

#include <cstddef>
#include <cstdint>

#include <blockfold/detail/io/hdf5/stored.hpp>

#include <blockfold/detail/formats/shapes.hpp>

namespace blockfold::formats::detail {

/// The most cells in a piece. Its values stay in a core's own cache while it is reduced.
inline constexpr std::int64_t piece_cells = 1 << 15;

/// What the buffers of all the threads of a pass may take, unless one thread's take more.
inline constexpr std::int64_t most_buffer_bytes = 160 << 20;

double declared_bytes(const Shape& shape, std::size_t cell_bytes);

/// Throws if an array of `stored`'s type declares far more cells than files of `held` bytes could hold.
void check_declared_size(const hdf5::Stored& stored, const Shape& shape, double held);

}  // namespace blockfold::formats::detail
