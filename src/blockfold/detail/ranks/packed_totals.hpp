#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <blockfold/detail/ranks/column.hpp>

namespace blockfold::detail {

/// The digits that hold some exact totals, signs included. It is empty if they are all zero.
struct DigitRange {
  std::int16_t begin = 0;
  std::int16_t end = 0;
  /// Whether any total had a term that was not finite.
  bool special = false;

  int size() const { return end - begin; }
  void include(const DigitRange& other);
  bool operator==(const DigitRange&) const = default;
};

/// One exact total for each row, as an integer in two's complement. All have the same range of digits, which
/// on ordinary data is a small part of a `LongAccumulator`'s.
class PackedTotals {
 public:
  static constexpr int most_digits = 320;

  /// All zero. `digits` is the size of the accumulators that go in and out.
  PackedTotals(std::size_t rows, int digits) : rows_(rows), digits_(digits) {}

  /// Does nothing, and returns false, if the range is too narrow. Threads may call it for different rows.
  bool try_put(std::size_t row, const void* accumulator);

  /// Widens the range if it must.
  void put(std::size_t row, const void* accumulator);

  void get(std::size_t row, void* accumulator) const;

  /// The least range that holds every row.
  DigitRange in_use() const;

  /// Changes the range to one that holds the sum of 2^31 totals within `used`, which must include `in_use()`.
  void make_room(const DigitRange& used);

  /// Appends columns that add such totals. They are valid until this table changes its range or moves.
  void list_columns(std::vector<Column>& columns);

 private:
  void set_range(const DigitRange& range);

  std::size_t rows_;
  int digits_;
  DigitRange range_;
  std::vector<std::uint32_t> words_;
  /// Empty unless the range is special.
  std::vector<std::uint8_t> specials_;
};

}  // namespace blockfold::detail
