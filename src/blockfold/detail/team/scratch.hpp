#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

namespace blockfold::detail::team {

/// Takes room for `count` objects from a team's scratch.
template <class T, class Scratch>
KOKKOS_FORCEINLINE_FUNCTION T* take_scratch(const Scratch& scratch, std::int64_t count) {
  return static_cast<T*>(scratch.get_shmem_aligned(count * sizeof(T), alignof(T)));
}

/// The bytes that a policy must ask for to allow that.
template <class T>
KOKKOS_FUNCTION constexpr std::size_t scratch_for(std::int64_t count) {
  return count * sizeof(T) + alignof(T);
}

}  // namespace blockfold::detail::team
