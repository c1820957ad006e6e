#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include <blockfold/detail/diagnostics/cells.hpp>
#include <blockfold/detail/diagnostics/language/plan.hpp>
#include <blockfold/detail/host/load/raw_tile.hpp>

namespace blockfold::detail::diagnostics {

inline constexpr int tile_cells = host::max_tile_cells;

/// Cells that follow on along a patch's fastest axis.
struct Row {
  const Patch& patch;
  /// Of its first cell: the indices in the patch, the offset there, and the place in the tile.
  const std::int64_t* indices;
  std::int64_t offset;
  int at;
  int count;

  bool runs_along(int axis) const { return axis == patch.axis_by_speed(0); }
};

/// The cells that a host thread has in hand. They are all on one level.
struct Tile {
  std::span<const Stretch> stretches;
  int count;

  int packets() const { return (count + host::packet_cells - 1) / host::packet_cells; }

  template <class Visit>
  void for_each_row(const Visit& visit) const {
    std::int64_t indices[most_axes];
    int at = 0;
    for (const auto& [patch, first, cells] : stretches) {
      for (int axis = 0; axis < patch->rank; ++axis) indices[axis] = patch->lines[axis].index_at(first);
      const int fastest = patch->axis_by_speed(0);
      for (int done = 0; done < cells;) {
        const auto length = static_cast<int>(
            patch->rank > 0
                ? std::min<std::int64_t>(cells - done, patch->lines[fastest].cells - indices[fastest])
                : 1);
        visit(Row{*patch, indices, first + done, at, length});
        done += length;
        at += length;
        for (int turn = 0; turn < patch->rank; ++turn) {
          const int axis = patch->axis_by_speed(turn);
          if (turn > 0 && ++indices[axis] < patch->lines[axis].cells) break;
          indices[axis] = 0;
        }
      }
    }
  }
};

/// A column, as the compiled kernels take it.
class Packets {
 public:
  Packets(const double* column, int count) : count_(count) {
    // Two loops, since vectors of 64-bit integers have no minimum before AVX-512.
    const std::ptrdiff_t begun = (count + host::packet_cells - 1) / host::packet_cells;
    for (std::ptrdiff_t packet = 0; packet < begun; ++packet)
      packets_[packet] = column + packet * host::packet_cells;
    std::fill(packets_ + begun, packets_ + host::max_packets, column + count);
  }

  host::TypedTile<double> tile() const { return {{packets_, count_}}; }

 private:
  const void* packets_[host::max_packets];
  int count_;
};

}  // namespace blockfold::detail::diagnostics
