#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <blockfold/detail/io/hdf5/stored.hpp>

#include <blockfold/detail/formats/shapes.hpp>

namespace blockfold::formats::detail {

/// The numbers in a cell of any type: a record, a complex number, an enumeration, an array or a list.
class RecordType {
 public:
  using Visit = std::function<void(long double, long double)>;

  explicit RecordType(hid_t stored);

  /// Text and references have none.
  bool has_numbers() const { return memory_ >= 0 || !is_readable_; }

  /// False if it has opaque bytes, or numbers with more digits than a `long double`.
  bool is_readable() const { return is_readable_; }

  /// What HDF5 is to convert a cell to, and the size of that.
  hid_t memory() const { return memory_; }
  std::size_t bytes() const { return bytes_; }

  /// Visits the numbers of two cells in pairs. Returns false if they have lists of different lengths.
  bool visit_pairs(const std::byte* a, const std::byte* b, const Visit& visit) const;

  /// Frees the lists in a cell.
  void release(const std::byte* cell) const;

 private:
  enum class Kind : std::uint8_t { number, record, array, list };

  void make_record(hid_t stored);
  void make_series(hid_t stored, Kind kind);

  Kind kind_ = Kind::number;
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
