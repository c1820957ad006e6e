#pragma once

#include <cstdint>

namespace blockfold::detail {

/// All that rounding needs of an exact total: the members of its `value()`, and its `special`.
struct LeadingBits {
  std::uint64_t mantissa;
  int exponent;
  bool negative;
  std::uint8_t special;
};

}  // namespace blockfold::detail
