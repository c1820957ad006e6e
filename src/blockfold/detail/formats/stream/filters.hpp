#pragma once

#include <hdf5.h>

#include <cstddef>

namespace blockfold::formats::detail {

/// Teaches HDF5 to read h5py's lzf, if this build has liblzf.
void register_filters();

/// Whether `decompress` knows a filter.
bool can_decompress(H5Z_filter_t filter);

/// Needs no HDF5, so threads may call it at once. It returns how many bytes it made, or 0 if the stream is
/// damaged or needs more room.
std::size_t decompress(H5Z_filter_t filter, const void* from, std::size_t bytes, void* to, std::size_t room);

}  // namespace blockfold::formats::detail
