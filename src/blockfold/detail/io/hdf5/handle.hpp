#pragma once

#include <hdf5.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/detail/io/number_type.hpp>

// HDF5's identifiers, errors, dataspaces and types.

namespace blockfold::detail::hdf5 {

/// Owns any identifier.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(id) {}
  Handle(const Handle&) = delete;
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(const Handle&) = delete;
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, -1); }

 private:
  hid_t id_ = -1;
};

/// While it lives, HDF5 does not print this thread's errors.
class Quiet {
 public:
  Quiet() {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Quiet(const Quiet&) = delete;
  Quiet(Quiet&&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  Quiet& operator=(Quiet&&) = delete;
  ~Quiet() { H5Eset_auto2(H5E_DEFAULT, printer_, data_); }

 private:
  H5E_auto2_t printer_ = nullptr;
  void* data_ = nullptr;
};

/// The innermost message on HDF5's error stack, which is the one that names the cause.
std::string last_cause();

using Shape = std::vector<std::int64_t>;

/// The largest `int64_t` if there are more.
std::int64_t cells_in(const Shape& shape);

/// "4×8×8", or "scalar".
std::string describe(const Shape& shape);

struct Slab {
  Shape begin;
  Shape count;

  bool operator==(const Slab&) const = default;
};

Handle make_space(const Shape& shape);

/// A dataspace of `shape`, with the slab selected.
Handle select(const Shape& shape, const Slab& slab);

/// In this machine's byte order. `bool` is the enumeration that h5py knows.
Handle native_type(NumberType element);

/// Nothing unless the type is `bool`, or a sound type of number that converts to one of 64 bits.
std::optional<NumberType> element_of(hid_t type);

}  // namespace blockfold::detail::hdf5
