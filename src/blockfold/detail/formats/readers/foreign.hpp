#pragma once

#include <string>

#include <blockfold/detail/formats/readers/format.hpp>

// What is known and cannot be read: its name, and the cure.

namespace blockfold::formats::detail {

/// Throws if a file or a folder is in a known format that is not HDF5.
void refuse_foreign_file(const std::string& path);

/// Throws if an HDF5 file is in a known layout with no reader, whose datasets are not fields as they stand.
void refuse_foreign_layout(const File& file);

/// An error's message, with the cure if it comes of something that this HDF5 lacks.
std::string add_cure(const std::string& message);

}  // namespace blockfold::formats::detail
