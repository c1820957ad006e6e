#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <blockfold/detail/io/hdf5/file.hpp>

namespace blockfold::formats::detail {

struct Object {
  /// One that cannot be opened counts as a dataset, so that whoever wants it learns why.
  enum class Kind : std::uint8_t { dataset, group, external_link, other };

  std::string path;
  Kind kind;
};

Object::Kind kind_of(const blockfold::detail::hdf5::File& file, const std::string& path);

/// All but the root, in the order of their names. Soft and external links are not followed, and each group is
/// entered once, so a cycle does no harm.
std::vector<Object> objects_of(const blockfold::detail::hdf5::File& file);

std::vector<std::string> attributes_of(const blockfold::detail::hdf5::File& file, const std::string& object);

}  // namespace blockfold::formats::detail
