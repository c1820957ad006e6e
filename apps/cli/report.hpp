#pragma once

#include <string>
#include <vector>

#include "cli/statistics.hpp"

namespace cli {

/// One row a field, to nine digits.
std::string as_table(const std::vector<Statistics>& fields);

/// Every number round-trips. JSON has no NaN or infinity, so those are the strings "NaN", "Infinity" and
/// "-Infinity".
std::string as_json(const std::vector<Statistics>& fields);

}  // namespace cli
