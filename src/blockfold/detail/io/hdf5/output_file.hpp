#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <blockfold/core/ranks.hpp>
#include <blockfold/detail/io/hdf5/file.hpp>

namespace blockfold::detail::hdf5 {

/// An HDF5 file that is being written.
///
/// If HDF5 1.10 fails to close a file, it crashes when the program ends. So room is reserved before HDF5
/// needs it, and a file that cannot be flushed is closed onto scratch memory.
class OutputFile : public File {
 public:
  /// Whether the ranks can have this file open together.
  static bool can_share(const std::string& path);

  /// Overwrites the file at `path`, which must exist already.
  static OutputFile create(const std::string& path, const std::string& name);

  /// Collective if there are several ranks.
  static OutputFile reopen(const std::string& path, const std::string& name, const Ranks& ranks = {});

  OutputFile(const OutputFile&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  /// Claims room for `bytes` more, and for their metadata, where the file system can.
  void reserve(double bytes);

  /// All is on disk when this returns.
  void close();

  void add_group(const std::string& path);

  /// It is contiguous, and has its place in the file at once, unless it has chunks.
  Handle add_dataset(const std::string& path, NumberType element, const Shape& shape, const Shape& chunk = {},
                     int gzip = 0);

  template <class T>
  void add_table(const std::string& path, const Shape& shape, const std::vector<T>& values) {
    const Handle dataset = add_dataset(path, NumberType::of<T>(), shape);
    if (!values.empty())
      write(dataset, shape, {Shape(shape.size()), shape}, NumberType::of<T>(), values.data());
  }

  void write(hid_t dataset, const Shape& shape, const Slab& slab, NumberType element,
             const void* cells) const;

  void add_attribute(const std::string& object, const char* name, const std::string& text);

  template <class T>
  void add_attribute(const std::string& object, const char* name, const std::vector<T>& values) {
    add_attribute(object, name, native_type(NumberType::of<T>()), {std::ssize(values)}, values.data());
  }

  template <class T>
  void add_scalar(const std::string& object, const char* name, T value) {
    add_attribute(object, name, native_type(NumberType::of<T>()), {}, &value);
  }

 private:
  OutputFile(const std::string& name, hid_t id);

  void add_attribute(const std::string& object, const char* name, hid_t type, const Shape& shape,
                     const void* values);

  int descriptor_ = -1;
  double reserved_ = 0;
};

}  // namespace blockfold::detail::hdf5
