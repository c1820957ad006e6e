#pragma once

#include <optional>
#include <string>

#include <blockfold/detail/formats/readers/format.hpp>

// For the formats that only add to the plain one.

namespace blockfold::formats::detail {

/// The dataset at a path as a field, if there is one.
std::optional<Field> plain_field(const File& file, const std::string& path);

/// Makes a field one block with no coordinates, which fills its dataset.
void make_array(Field& field, const Shape& sizes);

}  // namespace blockfold::formats::detail
