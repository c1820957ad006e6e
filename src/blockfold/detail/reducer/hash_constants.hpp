#pragma once

#include <cstdint>

// These are part of a format, which docs/fingerprints.md defines. Codes store the results, so none may
// change.

namespace blockfold::detail::hash {

inline constexpr std::uint64_t index_factor = 0xd1342543de82ef95;
inline constexpr std::uint64_t level_factor = 0x9e3779b97f4a7c15;

/// It is even, so each bit of a product depends only on lower bits of the word, and a round can be undone.
inline constexpr std::uint32_t multiplier = 0xd2b74406;
inline constexpr int rounds = 4;

inline constexpr std::uint64_t any_nan = 0x7ff8000000000000;

}  // namespace blockfold::detail::hash
