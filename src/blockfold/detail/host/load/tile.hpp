#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <blockfold/detail/host/load/columns.hpp>
#include <blockfold/detail/host/load/raw_tile.hpp>

namespace blockfold::detail::host {

/// The cells in a full tile of `T`, which stays in the L1 cache. Each of several columns is a whole tile, so
/// that its sum has the bits that it has alone.
template <class T>
inline constexpr int tile_cells =
    is_columnar<T> ? max_tile_cells
                   : std::clamp(static_cast<int>(std::bit_floor(max_tile_bytes / sizeof(T))), packet_cells,
                                max_tile_cells);

/// Columns that were a power of two apart would compete for the same cache sets.
inline constexpr int tile_pitch = max_tile_cells + packet_cells;

template <class T>
using TileCursor = Cursor<T, tile_pitch>;

/// Uninitialised room for some values.
template <class T, int Cells = tile_cells<T>>
struct TileBuffer {
  alignas(64) alignas(T) std::byte bytes[(is_columnar<T> ? tile_pitch : Cells) * sizeof(T)];

  [[gnu::always_inline]] TileCursor<T> cursor() { return cursor_at<T, tile_pitch>(bytes); }
};

template <class T>
struct ColumnTile {
  TileCursor<T> columns;
  int size = 0;

  auto packet(int index) const { return columns + index * packet_cells; }
  T operator[](int index) const { return columns[index]; }
  static void prefetch(int /*index*/) {}
};

template <class T>
struct Tile : std::conditional_t<is_columnar<T>, ColumnTile<T>, TypedTile<T>> {
  /// The place of the first cell in the traversal.
  std::int64_t first = 0;
  /// If a mask has removed cells, how far each remaining value's cell is from the first.
  const std::uint16_t* offsets = nullptr;

  std::int64_t place(int index) const { return first + (offsets != nullptr ? offsets[index] : index); }

  /// How many values come before a place, which is not before the first.
  int count_before(std::int64_t end) const {
    const std::int64_t offset = end - first;
    return static_cast<int>(offsets == nullptr
                                ? std::min<std::int64_t>(offset, this->size)
                                : std::lower_bound(offsets, offsets + this->size, offset) - offsets);
  }

  /// The values from `begin`, which starts a packet, up to `end`.
  Tile slice(int begin, int end) const {
    Tile part = *this;
    part.size = end - begin;
    if constexpr (is_columnar<T>) {
      part.columns = part.columns + begin;
    } else {
      part.packets += begin / packet_cells;
    }
    if (offsets != nullptr) {
      part.offsets += begin;
    } else {
      part.first += begin;
    }
    return part;
  }
};

/// Makes a tile of the values in a buffer.
template <class T>
class BufferedTile {
 public:
  BufferedTile(const TileCursor<T>& cells, [[maybe_unused]] int capacity) : cells_(cells) {
    if constexpr (!is_columnar<T>) {
      packets_[0] = cells;
      for (int packet = 1; packet * packet_cells < capacity; ++packet)
        packets_[packet] = cells + packet * packet_cells;
    }
  }

  Tile<T> tile(int size, std::int64_t first, const std::uint16_t* offsets) const {
    if constexpr (is_columnar<T>) {
      return {{cells_, size}, first, offsets};
    } else {
      return {{{packets_, size}}, first, offsets};
    }
  }

 private:
  TileCursor<T> cells_;
  const void* packets_[is_columnar<T> ? 1 : max_packets];
};

}  // namespace blockfold::detail::host
