#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <blockfold/detail/formats/raw/raw_file.hpp>
#include <blockfold/detail/io/number_type.hpp>
#include <blockfold/formats/packing.hpp>

namespace blockfold::formats::detail {

/// How a file stores numbers: integers of 1, 2, 4 or 8 bytes, or IEEE reals of 4 or 8.
struct Encoding {
  blockfold::detail::NumberType type;
  std::endian order = std::endian::little;

  bool operator==(const Encoding&) const = default;

  Precision precision() const;

  /// Copies numbers that are `stride` numbers apart side by side, in this machine's byte order. With a stride
  /// of 1, `from` may be `to`.
  void gather(const std::byte* from, std::int64_t stride, std::int64_t count, std::byte* to) const;

  /// The number whose bytes begin here.
  double decode(const std::byte* bytes) const;

  /// Reads numbers that lie side by side. The caller has seen that the file is long enough for `count`.
  std::vector<double> read(const RawFile& file, std::int64_t offset, std::int64_t count) const;
};

}  // namespace blockfold::formats::detail
