#pragma once

#include <exception>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/detail/formats/readers/format.hpp>

// What the readers of layouts within HDF5 share, to look at attributes and to describe datasets as fields.

namespace blockfold::formats::detail {

/// Whether an object has more than half of some attributes. A file that has lost one is still recognised, so
/// that it is refused and not misread.
bool has_most(const File& file, const std::string& object, std::initializer_list<const char*> attributes);

template <class T>
std::optional<T> optional_attribute(const File& file, const std::string& object, const char* name) {
  if (!file.has_attribute(object, name)) return std::nullopt;
  return Stored::attribute(file, object, name).one<T>();
}

/// A field with its name, its dataset and its type, and with a problem if that is not numeric.
Field field_in(const Stored& dataset, const std::string& path, const std::string& name);

/// One that only has its name, its dataset and the error as its failure.
Field failed_field(const File& file, const std::string& path, const std::string& name,
                   const std::exception& error);

/// `field_in` and its dataset. If that cannot be opened, `failed_field` and nothing.
std::pair<Field, std::optional<Stored>> open_field(const File& file, const std::string& path,
                                                   const std::string& name);

Precision precision_of(hid_t type);

/// All the values of a dataset or an attribute, with every digit. Throws unless they are plain numbers.
std::vector<StoredNumber> stored_numbers(const Stored& stored);

/// An error's message, without the file's name.
inline std::string cause_of(const std::exception& error, const File& file) {
  return cause_of(error, file.name());
}

/// Throws unless a dataset of fields has this shape.
void check_shape(const Stored& dataset, const Shape& shape);

}  // namespace blockfold::formats::detail
