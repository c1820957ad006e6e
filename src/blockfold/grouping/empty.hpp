#pragma once

#include <cstdint>

namespace blockfold {

/// What an output gets if it has no cells, or only masked ones.
enum class Empty : std::uint8_t {
  /// The reducer's result for no cells.
  result,
  /// A value-initialised one.
  zero,
  /// Nothing: the destination keeps what it held.
  keep,
};

}  // namespace blockfold
