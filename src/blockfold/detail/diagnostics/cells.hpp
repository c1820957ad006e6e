#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

// Where the cells are that an engine takes. Any number of axes is served by the same code.

namespace blockfold::detail::diagnostics {

/// A patch along one axis.
struct Line {
  std::int64_t cells;
  /// The global index of the first, and how many make a cell of level 0.
  std::int64_t first;
  std::int64_t ratio;
  /// As in a `StreamPiece`.
  const double* positions;
  const double* factors;
  const double* faces;
  /// The index that a bound variable has for the first.
  std::int64_t start = 0;
  /// How many of the patch's cells are taken from one index to the next.
  std::int64_t stride = 1;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t index_at(std::int64_t offset) const {
    // Divide in 32 bits where the numbers fit, because a 64-bit division is slower, above all on a GPU.
    if ((offset | stride | cells) >> 32 != 0) return offset / stride % cells;
    return static_cast<std::uint32_t>(offset) / static_cast<std::uint32_t>(stride) %
           static_cast<std::uint32_t>(cells);
  }

  KOKKOS_FORCEINLINE_FUNCTION double position(std::int64_t index) const {
    return positions != nullptr ? positions[index] : static_cast<double>(first + index);
  }
};

/// A box of cells in one block. It is not empty.
struct Patch {
  const Line* lines;
  int rank;
  /// Whether the cells are taken with the first index fastest, and not the last.
  bool is_reversed;
  int level;
  /// The block's number among those of all ranks, and among this one's.
  std::int64_t block;
  int own_block = 0;
  /// How many cells it has, and how many come before it.
  std::int64_t cells = 1;
  std::int64_t place = 0;
  /// The volume of every cell, or 0 if their volumes may differ.
  double volume = 0;

  /// The axis that is so many places from the fastest.
  KOKKOS_FORCEINLINE_FUNCTION int axis_by_speed(int turn) const {
    return is_reversed ? turn : rank - 1 - turn;
  }
};

/// Sets the lines' strides, and the patch's `lines`, `cells` and `volume`.
void lay_out(Patch& patch, Line* lines);

/// Consecutive cells of a patch, which a host takes as part of a tile.
struct Stretch {
  const Patch* patch;
  std::int64_t offset;
  int count;
};

/// Consecutive cells of some patches of one level, which a device takes at once.
struct Batch {
  /// All the domain's.
  const Patch* patches;
  int patch_count;
  std::int64_t first;
  int count;

  KOKKOS_FORCEINLINE_FUNCTION const Patch& patch_at(std::int64_t place) const {
    const Patch* patch = patches;
    for (int size = patch_count; size > 1; size -= size / 2)
      patch += patch[size / 2].place <= place ? size / 2 : 0;
    return *patch;
  }
};

}  // namespace blockfold::detail::diagnostics
