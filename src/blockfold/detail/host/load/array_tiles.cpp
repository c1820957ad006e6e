#include <blockfold/detail/host/load/array_tiles.hpp>

#include <algorithm>
#include <cstring>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/host/kernels/row_kernels.hpp>
#include <blockfold/detail/host/load/ragged_rows.hpp>
#include <blockfold/detail/support/compiler_hints.hpp>

namespace blockfold::detail::host {
namespace {

template <class Bytes>
void gather_cells(std::byte* to, const std::byte* from, std::int64_t stride, std::int64_t count,
                  Bytes bytes) {
  for (std::int64_t cell = 0; cell < count; ++cell)
    std::memcpy(to + cell * bytes, from + cell * stride, bytes);
}

template <std::int64_t Bytes>
constexpr FixedBytes<Bytes> fixed;

/// Packs `count` items of `bytes` each. The usual sizes get a loop of their own, with no call in it.
void gather(std::byte* to, const std::byte* from, std::int64_t stride, std::int64_t count,
            std::int64_t bytes) {
  switch (bytes) {
    case 1:
      return gather_cells(to, from, stride, count, fixed<1>);
    case 2:
      return gather_cells(to, from, stride, count, fixed<2>);
    case 4:
      return gather_cells(to, from, stride, count, fixed<4>);
    case 8:
      return gather_cells(to, from, stride, count, fixed<8>);
    case 16:
      return gather_cells(to, from, stride, count, fixed<16>);
    default:
      return gather_cells(to, from, stride, count, bytes);
  }
}

void take_ragged_rows(const RaggedRows& rows) {
#if BLOCKFOLD_HAS_HIGHWAY
  simd::take_ragged_rows(rows);
#else
  RowTaker<16>::take(rows);
#endif
}

}  // namespace

std::int64_t joined_row(const Shape& shape, const ArrayMemory& memory) {
  std::int64_t row = 1;
  std::int64_t stride = 0;
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    if (row == 1) stride = memory.strides[axis];
    if (shape.extents[axis] > 1 && memory.strides[axis] != stride * row) break;
    row *= shape.extents[axis];
  }
  return row;
}

// In cache the tables are left uninitialised, and filled as far as they are read.
ArrayTiles::ArrayTiles(std::size_t cell_bytes, std::int64_t cells, void* buffer)
    : cell_bytes_(static_cast<std::int64_t>(cell_bytes)),
      buffer_(static_cast<std::byte*>(buffer)),
      uncached_(is_uncached(cells, cell_bytes)) {
  // A tile that runs on into another array may prefetch from entries that no row has written.
  if (uncached_) packets_.fill(buffer);
}

void ArrayTiles::enter(const Shape& shape, const ArrayMemory& memory, std::int64_t place, bool aligned) {
  first_ = memory.first;
  offset_ = rank_ = period_ = phase_ = 0;
  ahead_ = row_ahead_ = 0;
  prefetch_ = false;
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    const std::int64_t extent = shape.extents[axis];
    if (extent == 1) continue;
    if (rank_ > 0 && memory.strides[axis] == axes_[rank_ - 1].stride * axes_[rank_ - 1].extent) {
      axes_[rank_ - 1].extent *= extent;
    } else {
      axes_[rank_++] = {extent, memory.strides[axis], 0};
    }
  }

  if (rank_ > 0 && axes_[0].stride == cell_bytes_) {
    const std::int64_t row = axes_[0].extent;
    const bool whole_packets = aligned && row % packet_cells == 0;
    prefetch_ = uncached_ && (whole_packets || row >= short_row);
    if (uncached_ && !whole_packets) {
      ahead_ = a_tile_ahead();
      if (!prefetch_) row_ahead_ = ahead_;
    }
    if (whole_packets) {
      make_pattern();
      phase_ = static_cast<int>(place / packet_cells % period_);
      place = place / packet_cells / period_;
    }
  }
  while (rank_ < 2) axes_[rank_++] = {1, 0, 0};

  for (int axis = 0; axis < rank_ && place > 0; ++axis) {
    axes_[axis].at = place % axes_[axis].extent;
    place /= axes_[axis].extent;
    offset_ += axes_[axis].at * axes_[axis].stride;
  }
}

/// Whole rows or whole planes, so that what is prefetched is cells and not ghosts.
std::ptrdiff_t ArrayTiles::a_tile_ahead() const {
  const std::int64_t tile = std::min<std::int64_t>(max_tile_cells, max_tile_bytes / cell_bytes_);
  std::int64_t step = 1;
  int axis = 0;
  for (; axis + 1 < rank_ && step * axes_[axis].extent <= 2 * tile; ++axis) step *= axes_[axis].extent;
  return std::max<std::int64_t>(1, (tile + step / 2) / step) * axes_[axis].stride;
}

void ArrayTiles::make_pattern() {
  axes_[0] = {axes_[0].extent / packet_cells, packet_cells * cell_bytes_, 0};
  pattern_[0] = 0;
  period_ = 1;
  const auto repeat = [this](std::int64_t size) {
    // Copying all that is there so far keeps the loads far behind the stores.
    for (std::int64_t known = period_, shift = axes_[0].stride; known < size; known *= 2, shift *= 2) {
      const std::int64_t count = std::min(known, size - known);
      for (std::int64_t packet = 0; packet < count; ++packet)
        pattern_[known + packet] = pattern_[packet] + shift;
    }
  };
  while (rank_ > 1 && axes_[0].extent <= max_period / period_) {
    repeat(period_ * axes_[0].extent);
    period_ *= static_cast<int>(axes_[0].extent);
    std::shift_left(axes_.begin(), axes_.begin() + rank_--, 1);
  }
  repeat(std::min<std::int64_t>(period_ + max_packets, period_ * axes_[0].extent));
}

void ArrayTiles::advance(int axis, std::int64_t steps) {
  for (; axis < rank_; ++axis, steps = 1) {
    Axis& along = axes_[axis];
    along.at += steps;
    offset_ += steps * along.stride;
    if (along.at < along.extent) return;
    offset_ -= along.extent * along.stride;
    along.at = 0;
  }
}

void ArrayTiles::take(int begin, int end) {
  if (period_ > 0) {
    // Only the last tile of a walk may end within a packet.
    take_packets(begin / packet_cells, (end + packet_cells - 1) / packet_cells);
  } else {
    take_rows(begin, end);
  }
}

RawTile ArrayTiles::next(int count) {
  const std::uintptr_t start = address();
  take(0, count);
  return tile(count, start);
}

void ArrayTiles::shorten_prefetch(RawTile& tile) {
  // The ends of ragged rows are read as soon as their tile is taken.
  if (period_ == 0 || tile.ahead == 0 || tile.size != max_tile_cells) return;
  // The table goes on into the next tile, which is taken to lie `ahead` bytes further.
  for (int packet = 0; packet < stream_lead; ++packet) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be past the end of the array.
    packets_[max_packets + packet] = reinterpret_cast<const void*>(
        reinterpret_cast<std::uintptr_t>(packets_[packet]) + static_cast<std::uintptr_t>(tile.ahead));
  }
  tile = {packets_.data(), max_tile_cells, stream_lead};
}

void ArrayTiles::take_packets(int begin, int end) {
  for (int done = begin; done < end;) {
    const auto run = static_cast<int>(
        std::min<std::int64_t>(end - done, (axes_[0].extent - axes_[0].at) * period_ - phase_));
    const std::byte* const base = first_ + offset_;
    const std::int64_t* __restrict const offsets = pattern_.data() + phase_;
    const void** __restrict const packets = packets_.data() + done;
    BLOCKFOLD_UNROLL(4)
    for (int packet = 0; packet < run; ++packet) packets[packet] = base + offsets[packet];
    done += run;
    phase_ += run;
    advance(0, phase_ / period_);
    phase_ %= period_;
  }
}

/// Points the packets that begin from one cell up to another at the buffer.
void ArrayTiles::buffer_packets(int begin, int end) {
  for (int packet = (begin + packet_cells - 1) / packet_cells; packet * packet_cells < end; ++packet)
    packets_[packet] = buffer_ + cell_bytes_ * packet * packet_cells;
}

void ArrayTiles::take_rows(int begin, int end) {
  const Axis& row = axes_[0];
  const Axis& rows = axes_[1];
  const bool contiguous = row.stride == cell_bytes_;
  const bool all_copied = !contiguous || row.extent < packet_cells;
  if (all_copied) buffer_packets(begin, end);
  for (int done = begin; done < end;) {
    const int left = end - done;
    const auto length = static_cast<int>(std::min<std::int64_t>(left, row.extent - row.at));
    const bool whole = contiguous && length == row.extent;
    const std::int64_t rest = whole ? rows.extent - rows.at : 1;
    const int count = rest * length <= left ? static_cast<int>(rest) : left / length;
    if (!all_copied && length < packet_cells) buffer_packets(done, done + length);
    if (contiguous) {
      take_ragged_rows({.first = first_ + offset_,
                        .stride = rows.stride,
                        .cell_bytes = cell_bytes_,
                        .length = length,
                        .count = count,
                        .ahead = row_ahead_,
                        .at = done,
                        .buffer = buffer_,
                        .packets = packets_.data()});
    } else {
      gather(buffer_ + done * cell_bytes_, first_ + offset_, row.stride, length, cell_bytes_);
    }
    done += length * count;
    advance(whole ? 1 : 0, whole ? count : length);
  }
}

}  // namespace blockfold::detail::host
