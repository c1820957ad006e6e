#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cli {

struct Dataset {
  /// The path in the file, with no leading slash.
  std::string name;
  /// Empty for a scalar.
  std::vector<std::uint64_t> shape;
  /// As a `double`, because a file may declare more than any integer holds.
  double cells = 0;
  bool numeric = false;
  /// Whether netCDF attributes say that the stored numbers are not the values.
  bool packed = false;
};

/// An HDF5 file, open for reading. Every failure is an exception that names the file and the cause.
class Hdf5File {
 public:
  explicit Hdf5File(std::string path);
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File(Hdf5File&&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  Hdf5File& operator=(Hdf5File&&) = delete;
  ~Hdf5File();

  /// The path of every dataset, in order. Soft and external links are not followed.
  std::vector<std::string> names() const;

  Dataset describe(const std::string& name) const;

  /// All the values of a numeric dataset, converted to `double`.
  void read(const Dataset& dataset, double* values) const;

  /// Throws "FILE: PROBLEM".
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  /// Passes an HDF5 result on, unless it is a failure.
  template <class Result>
  Result check(Result result, const std::string& action) const;

  std::string path_;
  std::int64_t file_ = -1;
};

}  // namespace cli
