#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "cli/stream/sweep.hpp"

namespace cli {

/// A result that keeps every digit if the cells were integers.
struct Number {
  double real = 0;
  std::optional<Wide> integer;
};

struct Statistics {
  struct ByVolume {
    double volume, integral, mean, l1, l2;
  };

  std::int64_t count = 0;
  std::int64_t nans = 0;
  std::int64_t infinities = 0;
  Number min, max, sum, l1;
  double mean = 0;
  double std = 0;
  double l2 = 0;
  std::optional<Site> argmin, argmax;
  std::optional<ByVolume> by_volume;
};

/// Makes other values of a batch, in place, before they are reduced.
struct Transform {
  Numbers numbers;
  std::function<void(int worker, Batch&)> apply;
};

/// Every sum is exact, so no split changes a bit. Collective.
Statistics measure(const Run& run, const Sweep& sweep, bool by_volume,
                   const std::optional<Transform>& transform = {});

}  // namespace cli
