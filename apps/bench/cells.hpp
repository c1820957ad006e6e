#pragma once

#include <cstdint>

#include "runs.hpp"

namespace bench {

enum class Data : std::uint8_t {
  /// Pseudo-random, from -0.25 to 0.75.
  random,
  /// Each above the one before.
  rising,
  /// Waves of mixed sign.
  smooth,
  /// Pseudo-random signs, and exponents over 600 decades.
  wide,
  /// In each block, 1 in the middle and 1e-300 in the corners.
  gaussian,
};

Cells make_cells(int blocks, int side, int ghosts, Data data);

}  // namespace bench
