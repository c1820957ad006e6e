#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <blockfold/detail/domain/shape.hpp>
#include <blockfold/detail/host/load/raw_tile.hpp>

namespace blockfold::detail::host {

/// Where the cells of a stored field are.
struct ArrayMemory {
  const std::byte* first = nullptr;

  /// In bytes, for the axes of a `Shape`.
  std::array<std::int64_t, max_rank> strides{};
};

/// The length of a row, once the axes that follow on in memory are joined.
std::int64_t joined_row(const Shape& shape, const ArrayMemory& memory);

/// Cuts a stored field of any type and rank into tiles, and reads in place the packets that are contiguous.
class ArrayTiles {
 public:
  /// For a field of `cells` in all, which may be in many arrays. `buffer` has room for a tile.
  ArrayTiles(std::size_t cell_bytes, std::int64_t cells, void* buffer);

  /// Goes to an array, `place` cells in. It is `aligned` if its first cell and `place` both begin a packet.
  void enter(const Shape& shape, const ArrayMemory& memory, std::int64_t place, bool aligned);

  /// From the end of an array, goes to another of the same shape and strides.
  void repeat_at(const std::byte* first) { first_ = first; }

  /// Makes the array's next cells those of the tile from `begin` to `end`.
  void take(int begin, int end);

  /// Where the next cell is.
  std::uintptr_t address() const {
    return reinterpret_cast<std::uintptr_t>(first_ + offset_ + (period_ > 0 ? pattern_[phase_] : 0));
  }

  /// What has been taken since `address()` was `start`.
  RawTile tile(int count, std::uintptr_t start) {
    if (prefetch_ && period_ == 0) return {packets_.data(), count, table_packets, ahead_};
    return {packets_.data(), count, 0, prefetch_ ? static_cast<std::ptrdiff_t>(address() - start) : 0};
  }

  /// Makes the last tile prefetch as one of several streams.
  void shorten_prefetch(RawTile& tile);

  /// A whole tile from one array.
  RawTile next(int count);

 private:
  struct Axis {
    std::int64_t extent;
    std::int64_t stride;
    std::int64_t at;
  };

  static constexpr int max_period = 3 * max_packets;
  /// How many packets ahead a stream prefetches. A whole tile of each would crowd the L1 cache.
  static constexpr int stream_lead = max_packets / streams;

  std::ptrdiff_t a_tile_ahead() const;
  void make_pattern();
  void advance(int axis, std::int64_t steps);
  void take_packets(int begin, int end);
  void buffer_packets(int begin, int end);
  void take_rows(int begin, int end);

  /// Fastest first, with contiguous axes joined. There are two at least.
  std::array<Axis, max_rank> axes_;
  int rank_ = 0;
  const std::byte* first_ = nullptr;
  std::int64_t offset_ = 0;
  std::int64_t cell_bytes_;
  std::byte* buffer_;
  bool uncached_;
  bool prefetch_ = false;
  /// If rows are ragged, how far it is to the same place in a row about a tile later.
  std::ptrdiff_t ahead_ = 0;
  /// The same, or 0 if taking such rows is not to prefetch.
  std::ptrdiff_t row_ahead_ = 0;

  // If rows are whole packets, the addresses of the packets repeat: `period_` packets make one step along the
  // first of `axes_`, and `pattern_` has their offsets for as many steps as a tile can span. Otherwise
  // `period_` is 0.
  int period_ = 0;
  int phase_ = 0;
  std::array<std::int64_t, max_period + max_packets> pattern_;

  static_assert(max_packets + stream_lead <= table_packets);
  std::array<const void*, 2 * table_packets> packets_;
};

}  // namespace blockfold::detail::host
