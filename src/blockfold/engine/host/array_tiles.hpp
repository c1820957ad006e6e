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
  /// `place` is a multiple of the cells in a group.
  ArrayTiles(const Shape& shape, const ArrayMemory& memory, std::int64_t place);

  /// The next `count` cells. `buffer` has room for them all.
  RawTile next(int count, void* buffer);

 private:
  struct Axis {
    std::int64_t extent;
    std::int64_t stride;
    std::int64_t at;
  };

  static constexpr int max_period = 3 * max_groups;

  void make_pattern();
  void advance(int axis, std::int64_t steps);
  void take_groups(int count);
  void take_rows(int count, std::byte* buffer);
  void take_run(const std::byte* run, int begin, int end, std::byte* buffer);

  /// Fastest first, with contiguous axes joined. There are two at least.
  std::array<Axis, max_rank> axes_;
  int rank_ = 0;
  const std::byte* first_;
  std::int64_t offset_ = 0;
  std::int64_t cell_bytes_;
  bool prefetch_ = false;

  // If rows are whole groups, the addresses of the groups repeat: `period_` groups make one step along the
  // first of `axes_`, and `pattern_` has their offsets for as many steps as a tile can span. Otherwise
  // `period_` is 0.
  int period_ = 0;
  int phase_ = 0;
  std::array<std::int64_t, max_period + max_groups> pattern_;

  std::array<const void*, max_groups> groups_;
};

}  // namespace blockfold::detail::host
