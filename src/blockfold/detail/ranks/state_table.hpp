#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <blockfold/detail/ranks/column.hpp>
#include <blockfold/detail/ranks/packed_totals.hpp>

namespace blockfold::detail {

/// The range of each exact total in a state. If there are more totals, they share the ranges in turn.
using DigitRanges = std::array<DigitRange, 32>;

void include(DigitRanges& ranges, const DigitRanges& others);

/// One state for each output of a grouping, on the host. Each part of the state is stored by itself, so that
/// an exact total takes only the digits that are in use.
class StateTable {
 public:
  StateTable() = default;
  StateTable(std::size_t rows, std::size_t state_bytes) : rows_(rows), state_bytes_(state_bytes) {}

  /// Declares the part at `offset` in the state, to be stored as it is. The context must outlive the table.
  void add_part(std::size_t offset, std::size_t bytes, MergeBytes merging, const void* context);

  /// Declares a part that is a `LongAccumulator` of so many digits.
  void add_total(std::size_t offset, int digits);

  std::size_t rows() const { return rows_; }
  bool has_totals() const { return !totals_.empty(); }

  /// Threads may call it for different rows. If it returns false, the row needs `put`.
  bool try_put(std::size_t row, const void* state);

  void put(std::size_t first, std::size_t count, const void* states);
  void get(std::size_t first, std::size_t count, void* states) const;

  DigitRanges digits_in_use() const;

  /// The columns, laid out so that they merge with those of any table whose digits are also within `used`.
  /// They are valid until the table next changes.
  std::vector<Column> columns(const DigitRanges& used);

  /// Merges a table of the same rows and parts. If that throws, this one keeps its states.
  void merge(StateTable later);

 private:
  struct Part {
    std::size_t offset;
    std::size_t width;
    MergeBytes merge;
    const void* context;
    std::vector<std::byte> bytes;
  };

  struct Total {
    std::size_t offset;
    PackedTotals digits;
  };

  void put_parts(std::size_t first, std::size_t count, const std::byte* states);

  std::size_t rows_ = 0;
  std::size_t state_bytes_ = 0;
  std::vector<Part> parts_;
  std::vector<Total> totals_;
};

}  // namespace blockfold::detail
