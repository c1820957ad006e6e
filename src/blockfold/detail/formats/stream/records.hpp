#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <blockfold/detail/io/hdf5/stored.hpp>

#include <blockfold/detail/formats/shapes.hpp>
#include <blockfold/formats/stored_number.hpp>

namespace blockfold::formats::detail {

/// The numbers in a cell of any type: a record, a complex number, an enumeration, an array or a list.
class RecordType {
 public:
  using Visit = std::function<void(const StoredNumber&, const StoredNumber&)>;

  explicit RecordType(hid_t stored);

  /// Text and references have none.
  bool has_numbers() const { return memory_ >= 0 || !is_readable_; }

  /// False if it has opaque bytes, integers of more than 64 bits, or reals wider than a `long double`.
  bool is_readable() const { return is_readable_; }

  /// What HDF5 is to convert a cell to, and the size of that.
  hid_t memory() const { return memory_; }
  std::size_t bytes() const { return bytes_; }

  /// Whether the two types have their numbers in the same members and shapes, whatever the numbers' own
  /// types.
  bool matches(const RecordType& other) const;

  /// Visits in pairs the numbers of the cell `a` and of the cell `b`, whose type `other` must match this one.
  /// Returns false if they have lists of different lengths.
  bool visit_pairs(const std::byte* a, const RecordType& other, const std::byte* b, const Visit& visit) const;

  /// Frees the lists in a cell.
  void release(const std::byte* cell) const;

 private:
  enum class Kind : std::uint8_t { number, record, array, list };

  void make_number(hid_t stored);
  void make_record(hid_t stored);
  void make_series(hid_t stored, Kind kind);
  StoredNumber number_at(const std::byte* cell) const;

  Kind kind_ = Kind::number;
  /// Only for a number.
  blockfold::detail::NumberType::Kind number_kind_{};
  /// Only for a record, and only for an array.
  std::vector<std::string> names_;
  std::vector<hsize_t> extents_;
  hdf5::Handle memory_;
  std::size_t bytes_ = 0;
  bool is_readable_ = true;
  /// The members in the order of their names, or the one type of the items.
  std::vector<RecordType> parts_;
};

/// Visits all the numbers of two datasets, or of two attributes, in pairs. It returns why they cannot all be
/// paired, or "".
std::string pair_numbers(const hdf5::Stored& a, const hdf5::Stored& b, const RecordType::Visit& visit);

}  // namespace blockfold::formats::detail
