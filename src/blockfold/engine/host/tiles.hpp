#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <blockfold/core/contraction.hpp>
#include <blockfold/core/traversal.hpp>
#include <blockfold/engine/compiler_hints.hpp>
#include <blockfold/engine/host/patches.hpp>
#include <blockfold/engine/host/tile.hpp>
#include <blockfold/field/field_base.hpp>

// The only part of the host engine that depends on a field's type: `Tiles<F, Order>` gives one tile after
// another, from a place in the traversal onwards.

namespace blockfold::detail::host {

/// Whether tiles abreast have rows of whole groups that are long, or that end together.
template <class T>
bool keep_step(std::int64_t row) {
  return row % group_cells == 0 && (row >= 8 * group_cells || tile_cells<T> % row == 0);
}

/// Evaluates a field into a buffer, in plain loops that the caller's compiler can vectorise.
template <class F, Traversal Order>
class Tiles {
  using T = typename F::value_type;

  using Index = typename F::index_type;
  using Cell = Coordinates<F::rank, Index>;
  using Place = PatchCursor<F::rank, Index, PiecewiseField<F>>;
  static constexpr int column = F::rank - 1;
  static constexpr int row = std::max(F::rank - 2, 0);

 public:
  template <class Walk>
  Tiles(const F& field, const Walk& walk, std::int64_t place, TileBuffer<T>& buffer)
      : field_(&field),
        next_(walk, place),
        place_(place),
        buffer_(buffer.bytes),
        tile_(buffer.cursor(), tile_cells<T>) {}

  Tile<T> next(int count) {
    int kept = 0;
    for (int done = 0; done < count;) {
      const Patch patch = next_.patch(count - done);
      if constexpr (F::masked) {
        kept += sift(*field_, next_.at(), patch, done, buffer_, kept, offsets_.data() + kept);
      } else {
        fill(*field_, next_.at(), patch, buffer_, kept);
        kept += patch.cells();
      }
      done += patch.cells();
      next_.advance(patch);
    }
    return finish_tile(count, kept);
  }

  /// The same for a field with no mask and rows of whole groups, but gives each group to `fold.add` as soon
  /// as it is evaluated. The tile has only the values that `fold` copies to it.
  template <class Fold>
  Tile<T> next(int count, const Fold& fold) {
    fill_and_fold(*field_, next_, count, buffer_, fold);
    return finish_tile(count, count);
  }

  /// The same for the next `streams` tiles, taking a group from each in turn. Each has a room of its own, and
  /// the fold `begin(stream)`.
  template <class Begin, std::size_t... Stream>
  std::array<Tile<T>, streams> next_abreast(int count, TileRoom<T>* rooms, const Begin& begin,
                                            std::index_sequence<Stream...> all) {
    Abreast<Place> places{{(next_.skip(Stream == 0 ? 0 : count), next_)...}};
    fill_and_fold_abreast(*field_, places, count, rooms, begin, all);
    next_ = places.cursors[streams - 1];
    return {rooms[Stream].values.tile(count, std::exchange(place_, place_ + count), nullptr)...};
  }

 private:
  Tile<T> finish_tile(int count, int kept) {
    place_ += count;
    return tile_.tile(kept, place_ - count, F::masked ? offsets_.data() : nullptr);
  }

  template <class Out>
  [[gnu::always_inline]] static bool load_cell(const F& field, Cell cell, Index along, const Out& out,
                                               std::ptrdiff_t slot) {
    cell[column] = along;
    if constexpr (is_columnar<T>) {
      T whole{};
      const bool kept = field.template load<true>(arrange<Order>(cell), whole);
      put(out, slot, whole);
      return kept;
    } else {
      return field.template load<true>(arrange<Order>(cell), out[slot]);
    }
  }

  /// A loop of fixed length vectorises with no prologue or remainder, and also at -O2.
  template <bool Vectors, class Out>
  [[gnu::always_inline]] static void load_group(const F& field, Cell cell, int offset, const Out& out) {
    const Index first = cell[column] + offset;
    if constexpr (Vectors) {
      // Unrolled in full before it is vectorised, GCC 12 would load the values one by one.
      BLOCKFOLD_UNROLL(4)
      for (int lane = 0; lane < group_cells; ++lane) load_cell(field, cell, first + lane, out, lane);
    } else {
      for (int lane = 0; lane < group_cells; ++lane) load_cell(field, cell, first + lane, out, lane);
    }
  }

  template <class Fold>
  [[gnu::always_inline]] static void fold_group(const F& field, const Cell& cell, int offset, Fold& fold,
                                                [[maybe_unused]] std::byte*& out) {
    GroupBuffer<T> cells;
    load_group<Fold::vectors>(field, cell, offset, cells.cursor());
    if constexpr (is_columnar<T>) {
      fold.add(cells.cursor());
    } else {
      fold.add(cells.cursor(), reinterpret_cast<T*>(out));
      out += group_cells * sizeof(T);
    }
  }

  // These are out of line, so that `__restrict` holds and the field's members stay in registers. They are
  // flat, because a long function that is not inlined cannot be vectorised.

  [[gnu::noinline, gnu::flatten]] BLOCKFOLD_NO_CONTRACTION BLOCKFOLD_KEEP_LOOPS static void fill(const F& __restrict field, Cell start,
                                                                        Patch patch,
                                                                        std::byte* __restrict buffer,
                                                                        int slot) {
    auto out = cursor_at<T, tile_pitch>(buffer, slot);
    if constexpr (F::rank > 1 && !is_columnar<T>) {
      // Blocks of 8³ are common, and a loop of that fixed length saves them a quarter of the time.
      if (constexpr int half = group_cells / 2; patch.length == half) {
        for (; patch.rows > 0; --patch.rows, ++start[row], out += half) {
          BLOCKFOLD_UNROLL(2)
          for (int lane = 0; lane < half; ++lane) load_cell(field, start, start[column] + lane, out, lane);
        }
        return;
      }
    }
    for (; patch.rows > 0; --patch.rows, out = out + patch.length) {
      int done = 0;
      for (; done + group_cells <= patch.length; done += group_cells)
        load_group<true>(field, start, done, out + done);
      for (; done < patch.length; ++done) load_cell(field, start, start[column] + done, out, done);
      if constexpr (F::rank > 1) ++start[row];
    }
  }

  template <class Fold>
  [[gnu::noinline, gnu::flatten]] BLOCKFOLD_NO_CONTRACTION BLOCKFOLD_KEEP_LOOPS BLOCKFOLD_WIDEN_LOOPS static void fill_and_fold(
      const F& __restrict field, Place& __restrict next, int count, std::byte* __restrict buffer,
      const Fold& fresh) {
    std::byte* out = buffer;
    Fold fold = fresh;
    while (count > 0) {
      const Patch patch = next.patch(count);
      Cell cell = next.at();
      // On rows of 16 and 32 the groups go in pairs, which gives each load a stride that the hardware
      // prefetches well. A function with several values is too long to compile twice.
      const bool paired = !is_columnar<T> && F::rank > 1 && patch.length <= 2 * group_cells;
      const int down = paired && patch.length == group_cells ? 1 : 0;
      const int along = down == 0 ? group_cells : 0;
      // Loops that are known to run once at least let the compiler hoist the function's own index arithmetic.
      for (int rows = patch.rows;; cell[row] += 1 + down) {
        int done = 0;
        do {
          fold_group(field, cell, done, fold, out);
          if (paired && down < rows) {
            Cell second = cell;
            second[row] += down;
            fold_group(field, second, along, fold, out);
            break;
          }
          done += group_cells;
        } while (done < patch.length);
        rows -= 1 + down;
        if (rows <= 0) break;
      }
      count -= patch.cells();
      next.advance(patch);
    }
    fold.finish();
  }

  template <class Begin, std::size_t... Stream>
  [[gnu::noinline, gnu::flatten]] BLOCKFOLD_NO_CONTRACTION BLOCKFOLD_KEEP_LOOPS BLOCKFOLD_WIDEN_LOOPS static void
  fill_and_fold_abreast(const F& __restrict field, Abreast<Place>& __restrict next, int count,
                        TileRoom<T>* __restrict rooms, const Begin& begin,
                        std::index_sequence<Stream...> /*streams*/) {
    std::byte* out[] = {rooms[Stream].buffer.bytes...};
    decltype(begin(0)) folds[] = {begin(Stream)...};
    while (count > 0) {
      const Patch patch = next.patch(count);
      Cell cells[] = {next.cursors[Stream].at()...};
      int rows = patch.rows;
      do {
        int done = 0;
        do {
          (fold_group(field, cells[Stream], done, folds[Stream], out[Stream]), ...);
          done += group_cells;
        } while (done < patch.length);
        if constexpr (F::rank > 1) (++cells[Stream][row], ...);
      } while (--rows > 0);
      count -= patch.cells();
      next.advance(patch);
    }
    (folds[Stream].finish(), ...);
  }

  /// Packs the cells that are kept together, without a branch, so that the folds need know nothing of masks.
  [[gnu::noinline]] BLOCKFOLD_NO_CONTRACTION static int sift(const F& field, Cell cell, Patch patch, int offset,
                                    std::byte* __restrict buffer, int slot,
                                    std::uint16_t* __restrict offsets) {
    const auto out = cursor_at<T, tile_pitch>(buffer, slot);
    std::ptrdiff_t kept = 0;
    for (; patch.rows > 0; --patch.rows) {
      for (int done = 0; done < patch.length; ++done, ++offset) {
        offsets[kept] = static_cast<std::uint16_t>(offset);
        kept += load_cell(field, cell, cell[column] + done, out, kept) ? 1 : 0;
      }
      if constexpr (F::rank > 1) ++cell[row];
    }
    return static_cast<int>(kept);
  }

  const F* field_;
  Place next_;
  std::int64_t place_;
  std::byte* buffer_;
  BufferedTile<T> tile_;
  std::array<std::uint16_t, F::masked ? tile_cells<T> : 1> offsets_;
};

}  // namespace blockfold::detail::host
