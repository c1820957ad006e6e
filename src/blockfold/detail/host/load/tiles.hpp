#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/detail/domain/traversal.hpp>
#include <blockfold/detail/field/field_base.hpp>
#include <blockfold/detail/host/dispatch.hpp>
#include <blockfold/detail/host/fold/accumulators.hpp>
#include <blockfold/detail/host/load/patches.hpp>
#include <blockfold/detail/host/load/tile.hpp>

// `Tiles<F, Order>` takes one tile of a field's cells after another, from a place in the traversal onwards.

namespace blockfold::detail::host {

/// The cell, or zero if it is not kept. For numbers that takes no branch.
template <class T>
[[gnu::always_inline]] inline T zero_unless(bool kept, T cell) {
  if constexpr (Ieee<T>) {
    return Kokkos::bit_cast<T>(bits_of(cell) & -static_cast<typename Encoding<T>::type>(kept));
  } else if constexpr (is_weighted<T>) {
    return {zero_unless(kept, cell.value), zero_unless(kept, cell.weight)};
  } else if constexpr (is_columnar<T>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      ((part_of<I>(cell) = zero_unless(kept, part_of<I>(cell))), ...);
    }(std::make_index_sequence<Parts<T>::count>{});
    return cell;
  } else {
    return kept ? cell : T{};
  }
}

/// Whether what `zero_unless` gives adds nothing to a sum. A number type of a user's may start as any value.
template <class T>
constexpr bool has_zero() {
  if constexpr (is_weighted<T>) {
    return has_zero<UnweightedType<T>>();
  } else if constexpr (HasElements<T>) {
    return has_zero<typename Parts<T>::element>();
  } else if constexpr (HasParts<T>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (has_zero<PartType<T, I>>() && ...);
    }(std::make_index_sequence<Parts<T>::count>{});
  } else {
    return std::is_arithmetic_v<T>;
  }
}

/// Which cells a mask kept. A flag is as wide as a double, so that a loop's vectors stay full.
struct MaskFlags {
  alignas(64) std::int64_t flags[max_tile_cells];
  Lanes<std::int64_t> count;
};

/// Calls `take(along, lane)` for each cell of a row, with lanes that start from `turn`. Loops of a fixed
/// length need no prologue, which a short row would not repay. GCC 12 would not vectorise them if it unrolled
/// them first.
template <class Take>
[[gnu::always_inline]] inline std::ptrdiff_t for_row(int length, const Take& take, std::ptrdiff_t turn = 0) {
  int done = 0;
  // On a row of up to 32 cells each load then runs once, and so keeps the stride that prefetchers look for.
  BLOCKFOLD_UNROLL(4)
  for (; done + 8 <= length; done += 8, turn = (turn + 8) & (rotating_lanes - 1)) {
    BLOCKFOLD_UNROLL(2)
    for (int step = 0; step < 8; ++step) take(done + step, turn + step);
  }
  if (done < length) {
    if (done + 4 <= length) {
      BLOCKFOLD_UNROLL(2)
      for (int step = 0; step < 4; ++step) take(done + step, rotating_lanes + step);
      done += 4;
    }
    BLOCKFOLD_UNROLL(1)
    for (int step = 0; step < (length & 3); ++step) take(done + step, rotating_lanes + 4 + step);
  }
  return turn;
}

/// The inner loop of every call on a computed field. It evaluates the next cells, adds them to any
/// accumulators, and writes them to a buffer if those need that.
template <class F, Traversal Order, Needs Wanted>
struct EvaluateLoop {
  using T = typename F::value_type;
  using Index = typename F::index_type;
  using Cell = Coordinates<F::rank, Index>;
  static constexpr int column = F::rank - 1;

  template <class Place, class Reducer, class Sums, class Mask>
  [[gnu::always_inline]] static void run(int count, const F& field, Place& next, const Reducer& reducer,
                                         Sums& sums, TileBuffer<T>& buffer, Mask& mask) {
    const TileCursor<T> out = buffer.cursor();
    const auto take = [&](Cell cell, int along, std::ptrdiff_t slot, std::ptrdiff_t lane)
                          __attribute__((always_inline)) {
                            cell[column] += along;
                            T value{};
                            const bool kept = field.template load<true>(arrange<Order>(cell), value);
                            if constexpr (F::masked) {
                              value = zero_unless(kept, value);
                              if constexpr (Wanted.tile) mask.flags[slot] = kept ? 1 : 0;
                              if constexpr (Wanted.count) mask.count.lanes[lane] += kept ? 1 : 0;
                            }
                            sums.add(reducer, lane, value, kept);
                            if constexpr (Wanted.tile || Wanted.cells) put(out, slot, value);
                          };

    std::ptrdiff_t slot = 0;
    std::ptrdiff_t lane = 0;
    while (slot < count) {
      const Patch patch = next.patch(count - static_cast<int>(slot));
      Cell cell = next.at();
      int rows = patch.rows;
      do {
        lane = for_row(
            patch.length,
            [&](int along, std::ptrdiff_t own)
                __attribute__((always_inline)) { take(cell, along, slot + along, own); },
            lane);
        slot += patch.length;
        if constexpr (F::rank > 1) ++cell[column - 1];
      } while (--rows > 0);
      next.advance(patch);
    }
    sums.collapse(reducer);
    if constexpr (F::masked && Wanted.count) mask.count.collapse();
  }
};

/// Tells `fold(cells, output)` of each stretch that a mapper gives out.
template <class Fold>
struct StretchReader {
  const Fold& fold;
  int index = 0;

  [[gnu::always_inline]] void along(int stop, int output) { fold(stop - std::exchange(index, stop), output); }
};

/// Evaluates each stretch straight into accumulators, as an ungrouped call does, and adds those to its
/// output.
template <class F, Traversal Order>
struct StretchLoop {
  using T = typename F::value_type;

  template <class Place, class Fusion, class Sums, class Mask, class AnyMapper>
  [[gnu::always_inline]] static void run(int count, const F& field, Place& next, const Fusion& fused,
                                         Sums& sums, TileBuffer<T>& buffer, Mask& mask, AnyMapper& mapper,
                                         typename Fusion::state_type& first_state) {
    const auto fold = [&](int stretch, int output) __attribute__((always_inline)) {
      for (; stretch > 0; stretch -= tile_cells<T>) {
        const int size = std::min(stretch, tile_cells<T>);
        EvaluateLoop<F, Order, Sums::needs>::run(size, field, next, fused, sums, buffer, mask);
        int kept = size;
        if constexpr (F::masked) kept = static_cast<int>(mask.count.total);
        sums.merge_into(fused, (&first_state)[output], kept, size,
                        [cells = buffer.cursor()](int index) { return cells[index]; });
      }
    };
    mapper.feed(count, StretchReader<decltype(fold)>{fold});
  }
};

template <class F, Traversal Order>
class Tiles {
  using T = typename F::value_type;
  struct NoMask {};

 public:
  template <class Walk>
  Tiles(const F& field, const Walk& walk, std::int64_t place, TileBuffer<T>& buffer)
      : field_(&field),
        next_(walk, place),
        place_(place),
        buffer_(&buffer),
        tile_(buffer.cursor(), tile_cells<T>) {}

  /// The values of the next cells that are kept.
  Tile<T> next(int count) {
    const NoMask reducer;
    NoLanes none(reducer);
    dispatch<EvaluateLoop<F, Order, Needs{.tile = true}>>(count, *field_, next_, reducer, none, *buffer_,
                                                          mask_);
    place_ += count;
    return last_tile(count);
  }

  /// Gives the next cells to the aggregators: through their accumulators where they have them, and else as a
  /// tile.
  template <class Fusion, class Sums, class Aggregators, class Walk>
  void fold_next(int count, const Fusion& fused, Sums& sums, Aggregators& aggregators,
                 [[maybe_unused]] const Walk& walk) {
    dispatch<EvaluateLoop<F, Order, Sums::needs>>(count, *field_, next_, fused, sums, *buffer_, mask_);
    place_ += count;
    int kept = count;
    if constexpr (F::masked) kept = static_cast<int>(mask_.count.total);
    sums.deliver(fused, aggregators, kept, count,
                 [cells = buffer_->cursor()](int index) { return cells[index]; });
    if constexpr (Sums::needs.tile) aggregators.template add<true>(fused, last_tile(count), walk);
  }

  /// The same for cells that a mapper gives out in stretches, each for one of the `states`. No leaf needs a
  /// tile.
  template <class Fusion, class AnyMapper>
  void fold_stretches(int count, const Fusion& fused, AnyMapper& mapper,
                      typename Fusion::state_type* states) {
    Accumulators<LeavesOf<Fusion>, T> sums(fused);
    dispatch<StretchLoop<F, Order>>(count, *field_, next_, fused, sums, *buffer_, mask_, mapper, *states);
    place_ += count;
  }

 private:
  /// Packs the cells that were kept together, without a branch, so that the folds need know nothing of masks.
  Tile<T> last_tile(int count) {
    int kept = count;
    if constexpr (F::masked) {
      const TileCursor<T> cells = buffer_->cursor();
      kept = 0;
      for (int index = 0; index < count; ++index) {
        offsets_[kept] = static_cast<std::uint16_t>(index);
        put(cells, kept, cells[index]);
        kept += static_cast<int>(mask_.flags[index]);
      }
    }
    return tile_.tile(kept, place_ - count, F::masked ? offsets_.data() : nullptr);
  }

  const F* field_;
  PatchCursor<F::rank, typename F::index_type, PiecewiseField<F>, Order> next_;
  std::int64_t place_;
  TileBuffer<T>* buffer_;
  BufferedTile<T> tile_;
  std::conditional_t<F::masked, MaskFlags, NoMask> mask_;
  std::array<std::uint16_t, F::masked ? tile_cells<T> : 1> offsets_;
};

}  // namespace blockfold::detail::host
