#pragma once

#include <array>

#include <blockfold/detail/host/load/raw_tile.hpp>

namespace blockfold::detail::host {

/// Stretches of a tile's values, each shorter than a packet and for an output of its own, sorted by length.
/// Taken as they lie, uneven stretches would each cost a mispredicted branch, which is more than their values
/// do.
class ShortStretches {
 public:
  ShortStretches() { latest_.fill(none); }

  /// In the order of the tile.
  [[gnu::always_inline]] void add(int begin, int length, int output) {
    stretches_[begin] = {output, latest_[length]};
    latest_[length] = begin;
  }

  /// Calls `visit(begin, end, output)` for all that are not empty.
  template <class Visit>
  [[gnu::always_inline]] void for_each(const Visit& visit) const {
    for (int length = 1; length < packet_cells; ++length) {
      for (int begin = latest_[length]; begin != none; begin = stretches_[begin].earlier)
        visit(begin, begin + length, stretches_[begin].output);
    }
  }

 private:
  static constexpr int none = -1;

  struct Stretch {
    int output;
    /// Where the one before of the same length begins.
    int earlier;
  };

  /// By where they begin. The next stretch overwrites an empty one, which may also be at the end of the tile.
  std::array<Stretch, max_tile_cells + 1> stretches_;
  /// For each length, where the last stretch begins.
  std::array<int, packet_cells> latest_;
};

}  // namespace blockfold::detail::host
