#pragma once

#include <string>

#include <blockfold/detail/formats/readers/format.hpp>

// Formats that have no reader are still recognised, so that the error can name them and say what to do.

namespace blockfold::formats::detail {

/// Throws if a file or a folder is in a known format that is not HDF5.
void refuse_foreign_file(const std::string& path);

/// Throws if an HDF5 file is in a known layout with no reader, whose datasets are not fields as they stand.
void refuse_foreign_layout(const File& file);

}  // namespace blockfold::formats::detail
