#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <blockfold/detail/host/load/raw_tile.hpp>

// Puts rows of contiguous cells into a tile, wherever in a packet they begin and end. It is compiled for each
// width of vector, and has no branch that depends on where a row begins.

namespace blockfold::detail::host {

struct RaggedRows {
  const std::byte* first;
  std::int64_t stride;
  std::int64_t cell_bytes;
  int length;
  int count;
  /// Unless this is 0, each row prefetches the one that is so many bytes on.
  std::ptrdiff_t ahead;

  /// Where in the tile the first row begins.
  int at;
  std::byte* buffer;
  /// Two tables: where each packet is to be read, and where it begins in the field. The first is already
  /// right for a packet that has cells before `at`. Rows shorter than a packet leave both as they are.
  const void** packets;
};

template <std::int64_t Bytes>
using FixedBytes = std::integral_constant<std::int64_t, Bytes>;

template <class T, std::int64_t Bytes>
struct VectorOf {
  using type [[gnu::vector_size(Bytes)]] = T;
};

template <int VectorBytes>
class RowTaker {
 public:
  [[gnu::always_inline]] static void take(const RaggedRows& rows) {
    if (rows.length < packet_cells) return pack<64>(rows);
    if (rows.cell_bytes == 8) return link(rows, FixedBytes<8>());
    if (rows.cell_bytes == 4) return link(rows, FixedBytes<4>());
    link(rows, rows.cell_bytes);
  }

 private:
  /// Unlike `memcpy`, this uses the widest vectors whatever the compiler's tuning.
  template <std::int64_t Bytes>
  [[gnu::always_inline]] static void copy(std::byte* to, const std::byte* from, FixedBytes<Bytes> /*bytes*/) {
    using Part = typename VectorOf<char, std::min<std::int64_t>(Bytes, VectorBytes)>::type;
    for (std::size_t done = 0; done < Bytes; done += sizeof(Part)) {
      Part part;
      std::memcpy(&part, from + done, sizeof part);
      std::memcpy(to + done, &part, sizeof part);
    }
  }

  [[gnu::always_inline]] static void copy(std::byte* to, const std::byte* from, std::int64_t bytes) {
    std::memcpy(to, from, bytes);
  }

  /// Copies short rows whole, in the largest pieces that fit. The last overlaps the one before.
  template <std::int64_t Piece>
  [[gnu::always_inline]] static void pack(RaggedRows rows) {
    const std::int64_t bytes = rows.length * rows.cell_bytes;
    if constexpr (Piece > 1) {
      if (bytes < Piece) return pack<Piece / 2>(rows);
    }
    std::byte* to = rows.buffer + rows.at * rows.cell_bytes;
    if (bytes == Piece && rows.ahead == 0) {
      for (std::int64_t row = 0; row < rows.count; ++row)
        copy(to + row * Piece, rows.first + row * rows.stride, FixedBytes<Piece>());
      return;
    }
    for (std::int64_t row = 0; row < rows.count; ++row, to += bytes) {
      const std::byte* const from = rows.first + row * rows.stride;
      for (std::int64_t done = 0; done < bytes - Piece; done += Piece) {
        prefetch_past(from + done, rows.ahead);
        copy(to + done, from + done, FixedBytes<Piece>());
      }
      prefetch_past(from + bytes - 1, rows.ahead);
      copy(to + bytes - Piece, from + bytes - Piece, FixedBytes<Piece>());
    }
  }

  /// Copies a packet's worth from each end of a row, and so every packet that straddles two rows. The others
  /// are read in place.
  template <class Bytes>
  [[gnu::always_inline]] static void link(RaggedRows rows, Bytes cell) {
    using Addresses = typename VectorOf<std::uintptr_t, VectorBytes>::type;
    constexpr unsigned lanes = VectorBytes / sizeof(std::uintptr_t);
    const auto packet = bytes_of_packet(cell);
    const std::int64_t tail = (rows.length - packet_cells) * cell;
    Addresses steps{};
    for (unsigned lane = 0; lane < lanes; ++lane) steps[lane] = lane * packet;

    const auto length = static_cast<std::size_t>(rows.length);
    auto at = static_cast<std::size_t>(rows.at);
    for (std::int64_t row = 0; row < rows.count; ++row) {
      const std::byte* const from = rows.first + row * rows.stride;
      if (rows.ahead != 0) {
        for (std::int64_t line = 0; line < rows.length * cell + 63; line += 64)
          prefetch_past(from + line, rows.ahead);
      }
      std::byte* const to = rows.buffer + at * cell;
      copy(to, from, packet);
      copy(to + tail, from + tail, packet);

      // What this writes past the end of the row, the next row writes again.
      const std::size_t first = (at + packet_cells - 1) / packet_cells;
      Addresses addresses =
          steps + reinterpret_cast<std::uintptr_t>(from + (first * packet_cells - at) * cell);
      std::size_t done = 0;
      do {
        std::memcpy(static_cast<void*>(rows.packets + first + done), &addresses, sizeof addresses);
        std::memcpy(static_cast<void*>(rows.packets + table_packets + first + done), &addresses,
                    sizeof addresses);
        addresses += static_cast<std::uintptr_t>(lanes * packet);
        done += lanes;
      } while (done * packet_cells < length);
      at += length;
      rows.packets[at / packet_cells] = rows.buffer + at / packet_cells * packet;
    }
  }

  template <std::int64_t Bytes>
  static FixedBytes<Bytes * packet_cells> bytes_of_packet(FixedBytes<Bytes> /*cell*/) {
    return {};
  }
  static std::int64_t bytes_of_packet(std::int64_t cell) { return cell * packet_cells; }
};

}  // namespace blockfold::detail::host
