#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/detail/io/hdf5/handle.hpp>

namespace blockfold::detail::hdf5 {

/// An open HDF5 file. Every failure is an `Error` that names the file and the cause.
class File {
 public:
  /// `name` is what an error begins with.
  File(std::string name, Handle id) : name_(std::move(name)), id_(std::move(id)) {}

  /// For reading.
  static File open(const std::string& path, const std::string& name);

  hid_t id() const { return id_; }
  const std::string& name() const { return name_; }
  std::int64_t bytes() const;

  /// Whether a link of this name is in the root group, or in one of its groups that exists.
  bool has(const std::string& path) const;
  bool has_attribute(const std::string& object, const std::string& attribute) const;

  /// The names in a group, in the order of their creation if it keeps that.
  std::vector<std::string> links(const std::string& group) const;

  /// Throws "NAME: PROBLEM".
  [[noreturn]] void refuse(const std::string& problem) const;

  /// Passes a result of HDF5's on, unless it is a failure.
  template <class Result>
  Result check(Result result, const std::string& action) const {
    if (result < 0) refuse("cannot " + action + ": " + last_cause());
    return result;
  }

 protected:
  hid_t release() { return id_.release(); }

 private:
  std::string name_;
  Handle id_;
};

/// The descriptor of the file that holds an object, or -1 if its driver has none.
int descriptor_of(hid_t object);

}  // namespace blockfold::detail::hdf5
