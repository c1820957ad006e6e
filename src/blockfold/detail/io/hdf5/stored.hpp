#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/detail/io/hdf5/file.hpp>

namespace blockfold::detail::hdf5 {

/// A dataset or an attribute, open for reading. It must not outlive its file.
///
/// Values are read as `int64_t`, `uint64_t`, `double`, `long double` or `std::string`, which loses its
/// padding.
class Stored {
 public:
  static Stored dataset(const File& file, const std::string& path, hid_t access = H5P_DEFAULT);
  static Stored attribute(const File& file, const std::string& object, const std::string& name);

  hid_t id() const { return id_; }
  hid_t type() const { return type_; }
  const File& file() const { return *file_; }

  /// One with no dataspace at all has the shape {0}.
  const Shape& shape() const { return shape_; }
  std::optional<NumberType> element() const { return element_of(type_); }

  /// Throws unless it has this shape, and is no larger than its file could hold.
  const Stored& expect(const Shape& shape) const;

  /// All the values, or one member of each record.
  template <class T>
  std::vector<T> all(const char* member = nullptr) const;

  /// Throws unless there are `count` values.
  template <class T>
  std::vector<T> exactly(std::int64_t count) const {
    if (cells_in(shape_) != count)
      refuse("has " + std::to_string(cells_in(shape_)) + " values, where " + std::to_string(count) +
             " are needed");
    return all<T>();
  }

  template <class T>
  T one() const {
    return exactly<T>(1)[0];
  }

  /// Part of a dataset, into the selection of `space`. Cells that were never written are left alone if the
  /// dataset has no fill value.
  void read(const Slab& slab, hid_t memory_type, hid_t space, void* cells) const;

  /// Throws "FILE: NAME PROBLEM".
  [[noreturn]] void refuse(const std::string& problem) const { file_->refuse(name_ + " " + problem); }

 private:
  Stored(const File& file, std::string name, Handle id);

  void check_size() const;
  void read_all(hid_t memory_type, const char* member, void* values) const;
  Handle type_of(const char* member) const;
  [[noreturn]] void refuse_read() const;

  const File* file_;
  std::string name_;
  Handle id_;
  bool is_attribute_;
  Handle type_;
  Shape shape_;
};

template <>
std::vector<std::string> Stored::all(const char* member) const;

}  // namespace blockfold::detail::hdf5
