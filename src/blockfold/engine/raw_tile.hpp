#pragma once

#include <cstddef>
#include <cstdint>

// What the compiled kernels know of a tile. They do not include Kokkos.

namespace blockfold::detail::host {

inline constexpr int group_cells = 16;
inline constexpr int max_tile_cells = 1024;
inline constexpr int max_tile_bytes = 16384;
inline constexpr int max_groups = max_tile_cells / group_cells;
/// A table of a stored field's groups has room for this many, so that it can be written in whole vectors.
inline constexpr int table_groups = max_groups + 16;

/// One core draws more from memory when it reads several distant places at once.
inline constexpr int streams = 4;

/// Whether a field is probably not in the cache.
constexpr bool is_uncached(std::int64_t cells, std::size_t cell_bytes) {
  return cells >= static_cast<std::int64_t>((std::size_t{4} << 20U) / cell_bytes);
}

[[gnu::always_inline]] inline void prefetch_past([[maybe_unused]] const void* start,
                                                 [[maybe_unused]] std::ptrdiff_t bytes) {
#if defined(__GNUC__)
  // GCC takes a function that only prefetches for one with no effect, and drops the calls to it.
  asm volatile("");
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be past the end of the array.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(start) + bytes));
#endif
}

/// The values of consecutive cells, as groups of 16 that may each lie anywhere: in the field's own memory
/// where that is contiguous, and otherwise in a buffer. Only the last group may be short. A fold depends on
/// the sequence of values alone, so it gives the same bits wherever they lie.
struct RawTile {
  const void* const* groups = nullptr;
  int size = 0;
  /// A fold prefetches `ahead` bytes past the group that is `lead` places on in the table, unless both are 0.
  std::int16_t lead = 0;
  std::ptrdiff_t ahead = 0;

  bool prefetches() const { return (lead | ahead) != 0; }
};

template <class T>
struct TypedTile : RawTile {
  const T* group(int index) const { return static_cast<const T*>(groups[index]); }
  const T& operator[](int index) const {
    return static_cast<const T*>(
        groups[static_cast<unsigned>(index) / group_cells])[static_cast<unsigned>(index) % group_cells];
  }

  /// Whether the values from `first` to `last`, in one group or two, follow on in memory.
  bool lie_together(unsigned first, unsigned last) const {
    const unsigned steps = last / group_cells - first / group_cells;
    return static_cast<const T*>(groups[first / group_cells]) + steps * group_cells ==
           groups[last / group_cells];
  }

  [[gnu::always_inline]] void prefetch(int index) const {
    if (!prefetches()) return;
    constexpr std::ptrdiff_t bytes = group_cells * sizeof(T);
    const void* const cells = groups[index + lead];
    for (std::ptrdiff_t line = 0; line < bytes; line += 64) prefetch_past(cells, ahead + line);
    // After ghosts a group is seldom aligned, and ends in one more line.
    prefetch_past(cells, ahead + bytes - 1);
  }
};

}  // namespace blockfold::detail::host
