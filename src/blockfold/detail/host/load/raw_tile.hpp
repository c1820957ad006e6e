#pragma once

#include <cstddef>
#include <cstdint>

// What the compiled kernels know of a tile. They do not include Kokkos.

namespace blockfold::detail::host {

inline constexpr int packet_cells = 16;
inline constexpr int max_tile_cells = 1024;
inline constexpr int max_tile_bytes = 16384;
inline constexpr int max_packets = max_tile_cells / packet_cells;
/// A table of a stored field's packets has room for this many, so that it can be written in whole vectors.
inline constexpr int table_packets = max_packets + 16;

/// One core draws more from memory when it reads several distant places at once.
inline constexpr int streams = 4;

/// A ragged row of fewer cells is mostly copied, and not read in place.
inline constexpr int short_row = 3 * packet_cells;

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

/// The values of consecutive cells, as packets of 16 that may each lie anywhere: in the field's own memory
/// where that is contiguous, and otherwise in a buffer. Only the last packet may be short. A fold depends on
/// the sequence of values alone, so it gives the same bits wherever they lie.
struct RawTile {
  const void* const* packets = nullptr;
  int size = 0;
  /// A fold prefetches `ahead` bytes past the packet that is `lead` places on in the table, unless both are
  /// 0.
  std::int16_t lead = 0;
  std::ptrdiff_t ahead = 0;

  bool prefetches() const { return (lead | ahead) != 0; }
};

template <class T>
struct TypedTile : RawTile {
  const T* packet(int index) const { return static_cast<const T*>(packets[index]); }
  const T& operator[](int index) const {
    return static_cast<const T*>(
        packets[static_cast<unsigned>(index) / packet_cells])[static_cast<unsigned>(index) % packet_cells];
  }

  /// Whether the values from `first` to `last`, in one packet or two, follow on in memory.
  bool lie_together(unsigned first, unsigned last) const {
    const unsigned steps = last / packet_cells - first / packet_cells;
    return static_cast<const T*>(packets[first / packet_cells]) + steps * packet_cells ==
           packets[last / packet_cells];
  }

  [[gnu::always_inline]] void prefetch(int index) const {
    if (!prefetches()) return;
    constexpr std::ptrdiff_t bytes = packet_cells * sizeof(T);
    const void* const cells = packets[index + lead];
    for (std::ptrdiff_t line = 0; line < bytes; line += 64) prefetch_past(cells, ahead + line);
    // After ghosts a packet is seldom aligned, and ends in one more line.
    prefetch_past(cells, ahead + bytes - 1);
  }
};

}  // namespace blockfold::detail::host
