#pragma once

#include <cstdint>

#include <blockfold/detail/host/load/raw_tile.hpp>

namespace blockfold::detail::simd {

/// Replaces the key of each value in a tile's whole packets with a running sum: the value's hash, plus the
/// sum that is `lanes` places before it. Returns the total of those sums. `words` is aligned to 64 bytes.
template <class T>
std::uint64_t sum_hashes(const host::RawTile& tile, std::uint64_t* words);

template <>
std::uint64_t sum_hashes<float>(const host::RawTile& tile, std::uint64_t* words);

template <>
std::uint64_t sum_hashes<double>(const host::RawTile& tile, std::uint64_t* words);

}  // namespace blockfold::detail::simd
