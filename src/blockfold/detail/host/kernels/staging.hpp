// The first pass of the kernels that must know a tile's range before they add it. There is no guard, because
// each instruction set includes this again, and it brings vectors.hpp with it.

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>

#include <blockfold/detail/host/kernels/vectors.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {

/// Prefetches for a tile, and for any `others` of its size, in the course of two passes over it, so that
/// memory is busy during both. Packets of floats are taken to be as long as those of doubles, which only
/// reaches a line further.
class Prefetcher {
 public:
  HWY_INLINE Prefetcher(const host::RawTile& tile, std::span<const host::RawTile> others)
      : tile_(typed<double>(tile)), others_(others) {}

  /// A pass calls it once for each whole packet.
  HWY_INLINE void step() {
    if (++steps_ % 2 != 0) return;
    const int packet = static_cast<int>(steps_ / 2) - 1;
    tile_.prefetch(packet);
    for (const host::RawTile& other : others_) typed<double>(other).prefetch(packet);
  }

  /// In the second pass, takes any steps that were missed before this value.
  HWY_INLINE void catch_up(unsigned index) {
    while (steps_ < (tile_.size / unsigned{host::packet_cells}) + index / host::packet_cells) step();
  }

 private:
  host::TypedTile<double> tile_;
  std::span<const host::RawTile> others_;
  unsigned steps_ = 0;
};

/// A tile's values as doubles that lie together, and their range. Zeros fill up the last packet.
struct StagedTile {
  /// A vector may be read from any value on.
  alignas(64) double values[host::max_tile_cells + host::packet_cells];
  /// Every value is a multiple of 2^`bottom`, and below 2^`top`. None but zero is below 2^`least`.
  int top;
  int least;
  int bottom;
  bool all_zero;
  /// Whether there may be a value that is neither normal nor zero.
  bool irregular;

  template <class T>
  HWY_INLINE StagedTile(const host::TypedTile<T>& tile, Prefetcher& prefetcher) {
    ExponentRange range;
    double* to = values;
    const auto take = [&](const T* cells) HWY_ATTR {
      for (std::ptrdiff_t at = 0; at < host::packet_cells; at += width) {
        const Vector part = load_once(cells + at);
        range.add(part);
        hn::Store(part, doubles, to + at);
      }
      to += host::packet_cells;
    };
    const int packets = tile.size / host::packet_cells;
    for (int packet = 0; packet < packets; ++packet) {
      prefetcher.step();
      take(tile.packet(packet));
    }
    if (tile.size % host::packet_cells != 0) {
      T last[host::packet_cells] = {};
      std::copy_n(tile.packet(packets), tile.size % host::packet_cells, last);
      take(last);
    }
    hn::Store(hn::Zero(doubles), doubles, to);

    const auto highest = static_cast<int>(range.largest() >> 53U);
    const auto lowest = static_cast<int>(range.smallest() >> 53U);
    top = highest - 1022;
    least = lowest - 1023;
    bottom = least + 1 - std::numeric_limits<T>::digits;
    all_zero = lowest > highest;
    irregular = lowest == 0 || highest == 0x7ff;
  }
};

}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
