#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/detail/formats/readers/format.hpp>

// netCDF's conventions, which other HDF5 files borrow.

namespace blockfold::formats::detail {

/// What an attribute holds, whichever library read it.
struct AttributeValue {
  /// It has none if it is text.
  std::optional<blockfold::detail::NumberType> type{};
  Precision precision{};
  std::vector<StoredNumber> numbers{};
  std::string text{};
};

/// Finds a variable's attribute by its name.
using AttributeFinder = std::function<std::optional<AttributeValue>(const char*)>;

/// Sets the packing of a field whose cells have this type. `uses_default` says whether netCDF's default fill
/// value, which it is given, applies to the field. An error does not name the file.
void read_packing(const AttributeFinder& find, blockfold::detail::NumberType type,
                  const std::function<bool(const StoredNumber&)>& uses_default, Field& field);

/// The same, for a numeric HDF5 dataset.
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
