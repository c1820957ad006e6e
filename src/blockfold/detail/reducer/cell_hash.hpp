#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/core/digest.hpp>
#include <blockfold/detail/reducer/hash_constants.hpp>
#include <blockfold/detail/support/floating.hpp>

// The hash of one cell: `mix(word_of(value) ^ key_of(cell))`.

namespace blockfold::detail::hash {

/// Processors differ in the NaN that they make, so all count as one.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t word_of(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return is_nan(value) ? std::uint64_t{any_nan}
                         : Kokkos::bit_cast<std::uint64_t>(static_cast<double>(value));
  } else {
    return static_cast<std::uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number.
  }
}

/// It is linear in each index, so a loop along a row can step it with one addition.
template <int Rank>
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t key_of(const GlobalCell<Rank>& cell) {
  std::uint64_t key = 0;
  for (int axis = 0; axis < Rank; ++axis)
    key = (key + static_cast<std::uint64_t>(cell.index[axis])) * index_factor;
  return key + (static_cast<std::uint64_t>(cell.level) + 1) * level_factor;
}

/// A bijection. It multiplies halves, because neither AVX2 nor a GPU can multiply whole words.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t mix(std::uint64_t word) {
  for (int round = 0; round < rounds; ++round) {
    if (round > 0) word = word << 32U | word >> 32U;
    word ^= (word & 0xffffffffU) * multiplier;
  }
  return word;
}

/// Counts a hash, or a sum of them, at a cell.
template <int Rank>
KOKKOS_FORCEINLINE_FUNCTION void add_at(Digest<Rank>& digest, const GlobalCell<Rank>& cell,
                                        std::uint64_t sum) {
  digest.words[0] += sum;
  digest.words[1] += sum * static_cast<std::uint64_t>(cell.level);
  for (int axis = 0; axis < Rank; ++axis)
    digest.words[axis + 2] += sum * static_cast<std::uint64_t>(cell.index[axis]);
}

}  // namespace blockfold::detail::hash
