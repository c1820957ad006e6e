#pragma once

#include <cstdint>

#include <blockfold/detail/host/load/raw_tile.hpp>
#include <blockfold/detail/quantile/sieve.hpp>

namespace blockfold::detail::quantile {

/// Up to a tile of `Sample`s, with each member in an array of its own.
struct SampleColumns {
  const Ordinal* ordinals;
  const Word* weights;
  const std::int64_t* groups;
  int size;

  SampleColumns slice(int begin, int end) const {
    return {ordinals + begin, weights + begin, groups + begin, end - begin};
  }
};

/// One host thread's part in a pass. It has a copy of the tallies to itself.
class HostSieve {
 public:
  HostSieve(const Sieve& sieve, int copy) : sieve_(sieve), tallies_(sieve.tallies + copy * sieve.pitch) {}

  void take(const SampleColumns& cells);

  /// For one group with no weights, of `float`, `double`, `int32_t` or `int64_t`. If there are `holes`, a
  /// floating-point cell that has every bit set is masked, and any other NaN is positive.
  template <class T>
  void take(const host::RawTile& tile, bool holes);

  void close();

 private:
  static constexpr int stage_cells = host::max_tile_cells;

  bool suits_vectors(std::int64_t group) const;
  Word* tallies_of(std::int64_t group) const;

  /// Whole packets of one group. It returns false, and takes none, if their weights need more care.
  bool take_stretch(const SampleColumns& cells);

  template <class T, class Weigh>
  void take_packets(const host::TypedTile<T>& tile, const Word* weights, std::int64_t group, bool holes,
                    const Weigh& weigh);

  void take_each(const SampleColumns& cells);

  /// Makes room on the stage for up to a tile of cells, and says where.
  int stage(Bracket& bracket, int count);
  void flush();

  Sieve sieve_;
  Word* tallies_;
  Strays strays_{};
  // One bracket's cells wait here, so that the threads seldom contend for its places.
  Bracket* staged_for_ = nullptr;
  int staged_ = 0;
  Ordinal staged_ordinals_[stage_cells];
  Word staged_weights_[stage_cells];
};

}  // namespace blockfold::detail::quantile
