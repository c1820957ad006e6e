#include <blockfold/engine/host/array_tiles.hpp>

#include <algorithm>
#include <cstring>

namespace blockfold::detail::host {
namespace {

/// A field smaller than this is probably in cache, where prefetching only costs load slots.
constexpr std::int64_t prefetch_from_bytes = std::int64_t{4} << 20;

template <class Bytes>
void gather_cells(std::byte* to, const std::byte* from, std::int64_t stride, int count, Bytes bytes) {
  for (std::int64_t cell = 0; cell < count; ++cell)
    std::memcpy(to + cell * bytes, from + cell * stride, bytes);
}

template <std::int64_t Bytes>
constexpr std::integral_constant<std::int64_t, Bytes> fixed;

void gather(std::byte* to, const std::byte* from, std::int64_t stride, int count, std::int64_t bytes) {
  switch (bytes) {
    case 1:
      return gather_cells(to, from, stride, count, fixed<1>);
    case 2:
      return gather_cells(to, from, stride, count, fixed<2>);
    case 4:
      return gather_cells(to, from, stride, count, fixed<4>);
    case 8:
      return gather_cells(to, from, stride, count, fixed<8>);
    default:
      return gather_cells(to, from, stride, count, bytes);
  }
}

}  // namespace

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): next() fills groups_.
ArrayTiles::ArrayTiles(const Shape& shape, const ArrayMemory& memory, std::int64_t place)
    : first_(memory.first), cell_bytes_(memory.cell_bytes) {
  std::int64_t cells = 1;
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    const std::int64_t extent = shape.extents[axis];
    cells *= extent;
    if (extent == 1) continue;
    if (rank_ > 0 && memory.strides[axis] == strides_[rank_ - 1] * extents_[rank_ - 1]) {
      extents_[rank_ - 1] *= extent;
    } else {
      extents_[rank_] = extent;
      strides_[rank_++] = memory.strides[axis];
    }
  }
  while (rank_ < 2) extents_[rank_++] = 1;

  for (int axis = 0; axis < rank_ && place > 0; ++axis) {
    at_[axis] = place % extents_[axis];
    place /= extents_[axis];
    if (axis > 0) row_offset_ += at_[axis] * strides_[axis];
  }
  contiguous_rows_ = strides_[0] == cell_bytes_;
  prefetch_ = contiguous_rows_ && extents_[0] >= group_cells && cells >= prefetch_from_bytes / cell_bytes_;
}

RawTile ArrayTiles::next(int count, void* buffer) {
  const std::int64_t start = row_offset_ + at_[0] * strides_[0];
  const bool rows_of_whole_groups = contiguous_rows_ && extents_[0] % group_cells == 0;
  for (int filled = 0; filled < count;) {
    const bool whole_rows = rows_of_whole_groups && at_[0] == 0 && extents_[0] <= count - filled;
    filled = whole_rows ? take_whole_rows(filled, count)
                        : take_part_of_row(filled, count, static_cast<std::byte*>(buffer));
  }
  return {groups_.data(), count, prefetch_ ? row_offset_ + at_[0] * strides_[0] - start : 0};
}

int ArrayTiles::take_whole_rows(int filled, int count) {
  const auto row_cells = static_cast<int>(extents_[0]);
  const std::int64_t rows = std::min<std::int64_t>((count - filled) / row_cells, extents_[1] - at_[1]);
  const std::int64_t row_groups = row_cells / group_cells;
  const std::int64_t group_bytes = group_cells * cell_bytes_;
  const std::int64_t stride = strides_[1];
  const std::byte* const plane = first_ + row_offset_;
  const void** const groups = groups_.data() + filled / group_cells;
  // The longer loop goes inside.
  if (rows >= row_groups) {
    for (std::int64_t group = 0; group < row_groups; ++group) {
#pragma GCC unroll 4
      for (std::int64_t row = 0; row < rows; ++row)
        groups[row * row_groups + group] = plane + row * stride + group * group_bytes;
    }
  } else {
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t group = 0; group < row_groups; ++group)
        groups[row * row_groups + group] = plane + row * stride + group * group_bytes;
    }
  }
  advance_rows(rows);
  return filled + static_cast<int>(rows) * row_cells;
}

int ArrayTiles::take_part_of_row(int filled, int count, std::byte* buffer) {
  const int end = filled + static_cast<int>(std::min<std::int64_t>(count - filled, extents_[0] - at_[0]));
  const std::int64_t stride = strides_[0];
  const std::byte* const run = first_ + row_offset_ + at_[0] * stride;
  const auto copy = [&](int from, int to) {
    if (from == to) return;
    gather(buffer + from * cell_bytes_, run + (from - filled) * stride, stride, to - from, cell_bytes_);
    for (int group = from / group_cells; group * group_cells < to; ++group) {
      groups_[group] = buffer + cell_bytes_ * group * group_cells;
    }
  };

  const int first_whole = (filled + group_cells - 1) / group_cells;
  const int last_whole = end / group_cells;
  if (contiguous_rows_ && first_whole < last_whole) {
    copy(filled, first_whole * group_cells);
    const std::byte* cells = run + (first_whole * group_cells - filled) * stride;
    for (int group = first_whole; group < last_whole; ++group, cells += group_cells * stride)
      groups_[group] = cells;
    copy(last_whole * group_cells, end);
  } else {
    copy(filled, end);
  }

  at_[0] += end - filled;
  if (at_[0] == extents_[0]) {
    at_[0] = 0;
    advance_rows(1);
  }
  return end;
}

void ArrayTiles::advance_rows(std::int64_t rows) {
  for (int axis = 1; axis < rank_; ++axis, rows = 1) {
    at_[axis] += rows;
    row_offset_ += rows * strides_[axis];
    if (at_[axis] < extents_[axis]) return;
    row_offset_ -= extents_[axis] * strides_[axis];
    at_[axis] = 0;
  }
}

}  // namespace blockfold::detail::host
