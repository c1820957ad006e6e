#pragma once

#include <cstddef>
#include <cstdint>

#include <blockfold/detail/host/grouped/exact/digit_table.hpp>
#include <blockfold/detail/reducer/exact/leading_bits.hpp>

namespace blockfold::detail::host {

/// Tables of the same outputs: the first, and some later ones that are `stride` bytes apart.
struct DigitTables {
  const DigitTable* first;
  const DigitTable* later;
  std::size_t stride;
  int later_count;
};

/// Writes the leading bits of the tables' sum, for `count` outputs from `from` on.
void round_totals(const DigitTables& tables, std::int64_t from, int count, LeadingBits* results);

}  // namespace blockfold::detail::host
