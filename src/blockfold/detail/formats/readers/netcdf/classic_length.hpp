#pragma once

#include <blockfold/detail/formats/raw/raw_file.hpp>

namespace blockfold::formats::detail::netcdf {

/// Throws unless a classic file holds its whole header and every cell that this declares, and its names and
/// ranks are within the library's limits.
void check_classic_length(const RawFile& file);

}  // namespace blockfold::formats::detail::netcdf
