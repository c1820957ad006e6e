#pragma once

#include <string>

#include "cli/formats/format.hpp"

// What is known and cannot be read: its name, and the cure.

namespace cli {

/// Throws if a file or a folder is in a known format that is not HDF5.
void refuse_foreign_file(const std::string& path);

/// Throws if an HDF5 file is in a known layout with no reader, whose datasets are not fields as they stand.
void refuse_foreign_layout(const File& file);

/// An error's message, with the cure if it comes of something that this HDF5 lacks.
std::string with_cure(const std::string& message);

}  // namespace cli
