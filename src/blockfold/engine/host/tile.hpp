#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <blockfold/core/weighted_value.hpp>

namespace blockfold::detail::host {

inline constexpr int group_cells = 16;
inline constexpr int max_tile_cells = 1024;
inline constexpr int max_groups = max_tile_cells / group_cells;

/// Whether a field is probably not in the cache.
constexpr bool is_uncached(std::int64_t cells, std::size_t cell_bytes) {
  return cells >= static_cast<std::int64_t>((std::size_t{4} << 20U) / cell_bytes);
}

/// The cells in a full tile of `T`, which stays in the L1 cache.
template <class T>
inline constexpr int tile_cells =
    std::clamp(static_cast<int>(std::bit_floor(16384 / sizeof(T))), group_cells, max_tile_cells);

/// The values of consecutive cells, as groups of 16 that may each lie anywhere: in the field's own memory
/// where that is contiguous, and otherwise in a buffer. Only the last group may be short. A fold depends on
/// the sequence of values alone, so it gives the same bits wherever they lie.
struct RawTile {
  const void* const* groups = nullptr;
  int size = 0;
  /// How many bytes past a group the same group of a later tile probably lies, or 0 for no prefetching.
  std::ptrdiff_t ahead = 0;
};

/// How a tile keeps its values. Weights have an array of their own, so that a vector loop need not interleave
/// them.
template <class T>
struct TileLayout {
  using Head = T;
  using Tail = const char;
};

template <class T, class Weight>
struct TileLayout<Weighted<T, Weight>> {
  using Head = T;
  using Tail = Weight;

  /// Reads as a pointer to the cells would.
  struct Pointer {
    const T* values;
    const Weight* weights;

    Weighted<T, Weight> operator[](int index) const { return {values[index], weights[index]}; }
    Pointer operator+(int offset) const { return {values + offset, weights + offset}; }
  };
};

template <class T>
struct Tile : RawTile {
  /// The place of the first cell in the traversal.
  std::int64_t first = 0;
  /// If a mask has removed cells, how far each remaining value's cell is from the first.
  const std::uint16_t* offsets = nullptr;

  const typename TileLayout<T>::Tail* weights = nullptr;

  auto group(int index) const {
    const auto* const values = static_cast<const typename TileLayout<T>::Head*>(groups[index]);
    if constexpr (is_weighted<T>) {
      return typename TileLayout<T>::Pointer{values, weights + index * group_cells};
    } else {
      return values;
    }
  }

  decltype(auto) operator[](int index) const { return group(index / group_cells)[index % group_cells]; }
  std::int64_t place(int index) const { return first + (offsets != nullptr ? offsets[index] : index); }

  void prefetch([[maybe_unused]] int index) const {
#if defined(__GNUC__)
    if (ahead == 0) return;
    // In integers, because the address may be past the end of the array.
    const std::uintptr_t address =
        reinterpret_cast<std::uintptr_t>(groups[index]) + static_cast<std::uintptr_t>(ahead);
    // NOLINTBEGIN(performance-no-int-to-ptr)
    for (std::size_t line = 0; line < group_cells * sizeof(T); line += 64)
      __builtin_prefetch(reinterpret_cast<const void*>(address + line));
    // After ghosts a group is seldom aligned, and ends in one more line.
    __builtin_prefetch(reinterpret_cast<const void*>(address + group_cells * sizeof(T) - 1));
    // NOLINTEND(performance-no-int-to-ptr)
#endif
  }
};

}  // namespace blockfold::detail::host
