#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/hdf5_file.hpp"

namespace cli {

/// One index for each axis of a dataset, or nothing if it has no cells.
using Place = std::optional<std::vector<std::uint64_t>>;

struct Statistics {
  std::string name;
  std::int64_t count;
  double min, max, sum, mean, std, l1, l2;
  Place argmin, argmax;
};

/// Reads a numeric dataset, and reduces it in one pass.
Statistics measure(const Hdf5File& file, const Dataset& dataset);

}  // namespace cli
