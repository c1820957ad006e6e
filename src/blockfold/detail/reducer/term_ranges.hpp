#pragma once

namespace blockfold::detail {

// Doubles hold a term with a square, and what its rounding lost, if each factor is zero or within this many
// binades of 1.

inline constexpr int square_range = 400;
inline constexpr int weighted_square_range = 290;

}  // namespace blockfold::detail
