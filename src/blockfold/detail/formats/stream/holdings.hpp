#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include <blockfold/detail/io/hdf5/stored.hpp>

#include <blockfold/detail/formats/shapes.hpp>

namespace blockfold::formats::detail {

/// The files and datasets that hold a dataset's values.
///
/// HDF5 gives fill values, and no error, in place of what it cannot open or find. So these are checked first,
/// and are kept open: HDF5 then shares them, and cannot fail to open them later.
class Holdings {
 public:
  /// Throws if any is missing, or too small for its part.
  explicit Holdings(const hdf5::Stored& dataset);

  /// The size of the files.
  double bytes() const { return bytes_; }

 private:
  /// One mapping of a virtual dataset.
  struct Mapping;
  struct Held {
    hdf5::Handle dataset;
    /// Empty until its own sources have been checked.
    std::optional<Shape> shape;
  };

  void add(const hdf5::Stored& dataset);
  void add_mapping(const Mapping& mapping);
  /// How many a numbered series has, of which HDF5 has found `known`.
  static std::int64_t count_sources(const Mapping& mapping, std::int64_t known);
  /// Returns the source's shape.
  Shape hold(const Mapping& mapping, std::int64_t number);
  [[noreturn]] void refuse(const std::string& file, const std::string& problem) const;

  std::string top_;
  double bytes_ = 0;
  /// By the file's true path, and the dataset's.
  std::map<std::pair<std::filesystem::path, std::string>, Held> held_;
};

}  // namespace blockfold::formats::detail
