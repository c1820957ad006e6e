#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <blockfold/engine/host/shape.hpp>
#include <blockfold/engine/host/tile.hpp>

namespace blockfold::detail::host {

/// Where the cells of a stored field are.
struct ArrayMemory {
  const std::byte* first = nullptr;
  std::int64_t cell_bytes = 0;
  /// In bytes, for the axes of a `Shape`.
  std::array<std::int64_t, max_rank> strides{};
};

/// Cuts a stored field of any type and rank into tiles, and copies only the groups that are not contiguous.
class ArrayTiles {
 public:
  ArrayTiles(const Shape& shape, const ArrayMemory& memory, std::int64_t place);

  /// The next `count` cells. `buffer` has room for them all.
  RawTile next(int count, void* buffer);

 private:
  int take_whole_rows(int filled, int count);
  int take_part_of_row(int filled, int count, std::byte* buffer);
  void advance_rows(std::int64_t rows);

  // Axis 0 is the row and axis 1 the rows of a plane. Axes that are contiguous with each other are joined.
  int rank_ = 0;
  std::array<std::int64_t, max_rank + 1> extents_{};
  std::array<std::int64_t, max_rank + 1> strides_{};
  std::array<std::int64_t, max_rank + 1> at_{};
  const std::byte* first_;
  std::int64_t row_offset_ = 0;
  std::int64_t cell_bytes_;
  bool contiguous_rows_ = false;
  bool prefetch_ = false;
  std::array<const void*, max_groups> groups_;
};

}  // namespace blockfold::detail::host
