#pragma once

#include <cstdint>
#include <string>

#include "cli/commands/commands.hpp"

// The comparisons that `diff` is made of.

namespace cli {

struct Comparison {
  /// Why the numbers cannot all be compared, or "".
  std::string mismatch;
  std::int64_t count = 0;
  std::int64_t beyond = 0;
  Row row;
};

struct Side {
  Source* source;
  const Field* field;
};

/// Of the cells that the options choose, wherever each file keeps them. Collective.
Comparison compare_fields(const Run& run, const Side& first, const Side& reference);

/// Of two whole datasets or attributes of any type, as they are stored.
Comparison compare_stored(const Options& options, const Stored& first, const Stored& reference);

Comparison compare_numbers(const Options& options, long double first, long double reference);

}  // namespace cli
