#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <blockfold/detail/host/kernels/exponent_table.hpp>

namespace blockfold::detail::host {

/// Where tables get their memory, which they never give back. Any thread may call `take`.
struct PlaneSource {
  void* owner;
  void* (*take)(void* owner, std::size_t bytes);
};

/// An exact total for each of many outputs, in digits of 52 bits. A plane holds the same two neighbouring
/// digits of every output, and each plane overlaps the next by one, so any double is added to a single pair.
/// A plane is made only when some term needs it. So the table takes memory for the range that the data has,
/// which is usually one or two planes, and not for the range of a double.
class DigitTable {
 public:
  static constexpr int digit_bits = 52;
  /// The planes reach below and above any sum of products of three doubles. Magnitudes from 2^-26 to 2^25
  /// need only one.
  static constexpr int lowest = -26 - 63 * digit_bits;
  static constexpr int digit_planes = 126;

  /// A digit is kept with this added, so its highest bit tells when it must carry.
  static constexpr std::uint64_t bias = std::uint64_t{1} << 62U;
  /// So many pairs follow the last output's, so that loops may take whole vectors and batches.
  static constexpr int padding = 16;

  /// The exponent of a plane's lowest bit, and the plane whose lower digit holds a bit.
  static constexpr int unit_of(int plane) { return lowest + plane * digit_bits; }
  static constexpr int plane_of(int exponent) { return (exponent - lowest) / digit_bits; }

  DigitTable() = default;
  /// An output's total is the sum of its `copies`.
  DigitTable(std::int64_t outputs, int copies, const PlaneSource& source);

  /// Makes every total zero. The planes' memory is used again.
  void clear();

  /// How far apart an output's copies are, or 0 if there is only one.
  std::ptrdiff_t copy_step() const { return copies_ > 1 ? pitch_ : 0; }

  /// An output's lower digit, and then its upper one.
  std::uint64_t* plane(std::ptrdiff_t index) {
    std::uint64_t* const digits = planes_[index];
    return digits != nullptr ? digits : make_plane(index);
  }

  /// The amounts are in two's complement, with magnitudes of at most 2^62.
  void add_pair(std::ptrdiff_t index, std::ptrdiff_t output, std::uint64_t lower, std::uint64_t upper) {
    std::uint64_t* const pair = plane(index) + 2 * output;
    pair[0] += lower;
    pair[1] += upper;
    if (must_carry(pair[0] | pair[1])) [[unlikely]]
      carry(index, output);
  }

  static bool must_carry(std::uint64_t digit) { return digit >> 63U != 0; }
  /// It does nothing unless one of the pair must carry.
  void carry(std::ptrdiff_t index, std::ptrdiff_t output);

  /// Adds ±`mantissa` × 2^`exponent`.
  void add(int output, std::uint64_t mantissa, int exponent, bool negative);
  /// Any double, finite or not.
  void add(int output, double term);

  /// Adds the normal numbers in a tile's whole packets to one output, at a speed that does not depend on how
  /// widely they spread. They reach the planes when another output has such a tile, or at `close`.
  template <class T>
  void add_spread(int output, const TypedTile<T>& tile);
  void close();

 private:
  friend class DigitBatch;
  friend class Rounding;

  /// One more plane has the terms that were not finite, as in `LongAccumulator::special`.
  static constexpr int special_plane = digit_planes;

  std::uint64_t* make_plane(std::ptrdiff_t index);
  simd::ExactSink spread_sink();

  std::array<std::uint64_t*, digit_planes + 1> planes_{};
  /// The planes of digits that are in use lie from the first up to the end.
  int first_ = digit_planes;
  int end_ = 0;
  /// A list of planes that are not in use, each of which begins with the address of the next.
  std::uint64_t* spare_ = nullptr;
  std::ptrdiff_t pitch_ = 0;
  int copies_ = 1;
  PlaneSource source_{};
  /// Made when it is first needed.
  simd::ExponentTable* spread_ = nullptr;
  int spread_output_ = 0;
};

/// The totals of a few consecutive outputs of some tables, in the digits of a `LongAccumulator`.
class DigitBatch {
 public:
  static constexpr int most_outputs = 16;

  /// The members of the first output's accumulator. Each next one's are `stride` bytes further.
  struct Target {
    std::int64_t* digits;
    unsigned* special;
    unsigned* load;
    std::ptrdiff_t stride;
    int lowest;
  };

  DigitBatch(std::int64_t first, int count) : first_output_(first), count_(count) {}

  void add(const DigitTable& table);

  /// It writes only the digits that the tables' planes reach, so the others must be zero.
  void write(const Target& target);

 private:
  static constexpr int lowest = -3360;
  static constexpr int size = 210;

  void widen(int first, int end);

  /// Only those from `first_` up to `end_` are initialised.
  alignas(64) std::uint64_t digits_[size][most_outputs];
  int first_ = 0;
  int end_ = 0;
  unsigned specials_[most_outputs] = {};
  unsigned load_ = 0;
  std::int64_t first_output_;
  int count_;
};

}  // namespace blockfold::detail::host
