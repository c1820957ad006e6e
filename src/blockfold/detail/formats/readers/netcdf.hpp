#pragma once

#include <string>

#include <blockfold/detail/formats/readers/format.hpp>

// netCDF's conventions, which other HDF5 files borrow.

namespace blockfold::formats::detail {

/// Sets the packing of a numeric field from its dataset's attributes.
void read_packing(const Stored& dataset, Field& field);

/// Whether a dataset only stands for a dimension, and holds no values.
bool is_bare_dimension(const File& file, const std::string& path);

/// netCDF stores a variable under another name if a dimension has its own. These go from one to the other.
std::string variable_name(std::string path);
std::string hidden_path(std::string name);

/// Whether an attribute is one that `read_packing` reads.
bool is_packing_attribute(const std::string& name);

/// Whether an attribute only ties variables to their dimensions.
bool is_dimension_attribute(const std::string& name);

}  // namespace blockfold::formats::detail
