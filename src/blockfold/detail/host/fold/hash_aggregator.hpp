#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/host/dispatch.hpp>
#include <blockfold/detail/host/fold/aggregator.hpp>
#include <blockfold/detail/host/kernels/hash_kernels.hpp>
#include <blockfold/detail/host/load/patches.hpp>
#include <blockfold/reducer/fingerprint.hpp>

// A fingerprint takes a tile in three steps, so that the costly one knows nothing of rows. The first writes
// each cell's key. The second hashes the values, and keeps running sums in lanes. The third reads those at
// the ends of the rows. As in Fletcher's checksum, a sum of running sums weights each hash by its place, so
// no hash is multiplied by an index.

namespace blockfold::detail::host {

/// A tile's keys, and later their running sums. Zeros come before them, and room for a loop's overrun after.
struct HashWords {
  alignas(64) std::uint64_t all[simd::lanes + max_tile_cells + simd::lanes];

  [[gnu::always_inline]] std::uint64_t* cells() { return all + simd::lanes; }

  /// The lanes whose total is the sum of the hashes before `end`.
  [[gnu::always_inline]] const std::uint64_t* before(int end) const { return all + end; }

  [[gnu::always_inline]] std::uint64_t sum_before(int end) const {
    std::uint64_t sum = 0;
    for (int lane = 0; lane < simd::lanes; ++lane) sum += before(end)[lane];
    return sum;
  }
};

/// The patches of a walk from some place on, each with the global place of its first cell.
template <class Reducer, class Walk>
class GlobalPatches;

template <class N, int Rank>
class GlobalPatches<Hashing<N, BoxIndexer<Rank>>, BoxWalk> {
 public:
  PatchCursor<Rank, std::int64_t, false, Traversal::last_fastest> cursor;
  /// The axes along a row, and from one row to the next.
  int along;
  int across;

  GlobalPatches(const Hashing<N, BoxIndexer<Rank>>& reducer, const BoxWalk& walk, std::int64_t place)
      : cursor(walk, place),
        along(walk.reversed ? 0 : Rank - 1),
        across(std::clamp(walk.reversed ? 1 : Rank - 2, 0, Rank - 1)),
        level_(reducer.level),
        reversed_(walk.reversed) {}

  [[gnu::always_inline]] GlobalCell<Rank> cell() const {
    return {level_, reversed_ ? arrange<Traversal::first_fastest>(cursor.at()) : cursor.at()};
  }

  [[gnu::always_inline]] Patch patch(int cells) const { return cursor.patch(cells); }

 private:
  int level_;
  bool reversed_;
};

template <class Reducer, int Indices, Traversal Order>
class GlobalPatches<Reducer, PieceWalk<Indices, Order>> {
 public:
  PatchCursor<Indices, int, true, Order> cursor;
  static constexpr int along = std::max(arranged_axis(Order, Indices, Indices - 1) - 1, 0);
  static constexpr int across = std::max(arranged_axis(Order, Indices, Indices - 2) - 1, 0);

  GlobalPatches(const Reducer& reducer, const PieceWalk<Indices, Order>& walk, std::int64_t place)
      : cursor(walk, place), reducer_(&reducer) {}

  [[gnu::always_inline]] GlobalCell<Indices - 1> cell() const {
    auto global = reducer_->indexer({0, arrange<Order>(cursor.at())});
    global.level += reducer_->level;
    return global;
  }

  /// A patch stays in one block, because the next may lie anywhere. The parts of a projection are uneven.
  [[gnu::always_inline]] Patch patch(int cells) const {
    if constexpr (PieceWalk<Indices, Order>::crosses_blocks || decltype(Reducer::indexer)::of_parts) {
      return {1, 1};
    } else if constexpr (Indices == 2) {
      return {cursor.patch(cells).length, 1};
    } else {
      return cursor.patch(cells);
    }
  }

 private:
  const Reducer* reducer_;
};

struct KeyLoop {
  template <class Patches>
  [[gnu::always_inline]] static void run(int count, const Patches& start, HashWords& words) {
    Patches patches = start;
    const auto step_on = [](int axis) {
      decltype(start.cell()) next;
      next.index[axis] = 1;
      return hash::key_of(next) - hash::level_factor;
    };
    const std::uint64_t along = step_on(patches.along);
    const std::uint64_t across = step_on(patches.across);
    std::uint64_t ramp[simd::lanes];
    for (unsigned lane = 0; lane < simd::lanes; ++lane) ramp[lane] = lane * along;

    std::uint64_t* keys = words.cells();
    while (count > 0) {
      const Patch patch = patches.patch(count);
      std::uint64_t first = hash::key_of(patches.cell());
      for (int row = 0; row < patch.rows; ++row, first += across, keys += patch.length) {
        std::uint64_t key = first;
        for (int done = 0; done < patch.length; done += simd::lanes, key += simd::lanes * along) {
          BLOCKFOLD_UNROLL(2)
          for (int lane = 0; lane < simd::lanes; ++lane) (keys + done)[lane] = key + ramp[lane];
        }
      }
      patches.cursor.advance(patch);
      count -= patch.cells();
    }
  }
};

struct MomentLoop {
  /// Adds to the digest all but the sum of each hash times its place in the tile.
  template <class Patches, int Rank>
  [[gnu::always_inline]] static void run(int count, const Patches& start, const HashWords& words,
                                         Digest<Rank>& digest) {
    Patches patches = start;
    Digest<Rank> own;
    std::uint64_t by_row = 0;
    std::uint64_t by_row_start = 0;
    std::uint64_t earlier = 0;
    for (int begin = 0; begin < count;) {
      const Patch patch = patches.patch(count - begin);
      std::uint64_t lanes[simd::lanes] = {};
      for (int row = 1; row < patch.rows; ++row) {
        const std::uint64_t* const sums = words.before(begin + row * patch.length);
        BLOCKFOLD_UNROLL(2)
        for (int lane = 0; lane < simd::lanes; ++lane) lanes[lane] += sums[lane];
      }
      const std::uint64_t through = words.sum_before(begin + patch.cells());
      // Each row after the first counts once more all the hashes from it on.
      std::uint64_t moment = static_cast<std::uint64_t>(patch.rows - 1) * through;
      for (const std::uint64_t lane : lanes) moment -= lane;
      hash::add_at(own, patches.cell(), through - earlier);
      by_row += moment;
      by_row_start += static_cast<std::uint64_t>(begin) * (through - earlier) +
                      static_cast<std::uint64_t>(patch.length) * moment;
      earlier = through;
      patches.cursor.advance(patch);
      begin += patch.cells();
    }
    digest += own;
    digest.words[2 + patches.across] += by_row;
    digest.words[2 + patches.along] -= by_row_start;
  }
};

template <class N, class Indexer>
class Aggregator<Hashing<N, Indexer>> : public RunningAggregator<Hashing<N, Indexer>> {
  using Reducer = Hashing<N, Indexer>;
  using T = typename N::element;
  static constexpr int lanes = simd::lanes;

 public:
  static constexpr unsigned wanted = 0;

  using RunningAggregator<Reducer>::RunningAggregator;

  template <class Walk>
  void add(const Reducer& reducer, const Step<T, Walk>& step) {
    const Tile<T>& tile = step.tile;
    if (tile.size == 0) return;
    const auto count = static_cast<int>(tile.place(tile.size - 1) - tile.place(0)) + 1;
    const GlobalPatches<Reducer, Walk> patches(reducer, step.walk, tile.place(0));
    HashWords words;
    std::fill_n(words.all, lanes, 0);
    dispatch<KeyLoop>(count, patches, words);
    const std::uint64_t total =
        count == tile.size ? sum_hashes(tile, words.cells()) : sum_with_gaps(tile, count, words.cells());
    dispatch<MomentLoop>(count, patches, std::as_const(words), this->state);

    // A hash is in `total` once for each running sum of its lane from its own on.
    std::uint64_t by_place = -total * lanes;
    for (int lane = 0; lane < lanes; ++lane)
      by_place += static_cast<std::uint64_t>(count + lane) * words.before(count)[lane];
    this->state.words[2 + patches.along] += by_place;
  }

 private:
  /// Turns keys into running sums, and returns the total of those.
  static std::uint64_t sum_hashes(const Tile<T>& tile, std::uint64_t* words) {
    std::uint64_t total = 0;
    int index = 0;
    if constexpr (BLOCKFOLD_HAS_HIGHWAY == 1 && Ieee<T>) {
      total = simd::sum_hashes<T>(tile, words);
      index = tile.size / packet_cells * packet_cells;
    }
    for (; index < tile.size; ++index) {
      words[index] = words[index - lanes] + hash::mix(hash::word_of(N::read(tile[index])) ^ words[index]);
      total += words[index];
    }
    return total;
  }

  /// The same if a mask has left only some of `count` cells. The others have a hash of zero.
  static std::uint64_t sum_with_gaps(const Tile<T>& tile, int count, std::uint64_t* words) {
    HashWords room;
    std::fill_n(room.all, lanes, 0);
    std::uint64_t* const kept = room.cells();
    const auto slot = [&](int index) { return tile.offsets[index] - tile.offsets[0]; };
    for (int index = 0; index < tile.size; ++index) kept[index] = words[slot(index)];
    sum_hashes(tile, kept);
    std::fill_n(words, count, 0);
    for (int index = 0; index < tile.size; ++index) words[slot(index)] = kept[index] - kept[index - lanes];
    std::uint64_t total = 0;
    for (int index = 0; index < count; ++index) {
      words[index] += words[index - lanes];
      total += words[index];
    }
    return total;
  }
};

}  // namespace blockfold::detail::host
