#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/host/grouped/short_stretches.hpp>
#include <blockfold/detail/host/grouped/window_rows.hpp>
#include <blockfold/detail/host/load/derived_tile.hpp>
#include <blockfold/detail/host/load/stored_tiles.hpp>
#include <blockfold/detail/partition/keyed.hpp>
#include <blockfold/detail/partition/lattice.hpp>
#include <blockfold/detail/partition/offsets.hpp>

// The only part of the host engine that depends on the kind of partition. A `Mapper` is built for one span.
// Then `feed(count, reader)` tells a reader where the next cells go or, if the partition scatters,
// `find(tile, count, outputs)` writes an output for each value. A mask may have removed some of
// the `count` cells from the tile.

namespace blockfold::detail::host {

/// Where a mapper starts.
struct SpanStart {
  /// In the span's box, and among all the cells of the panel.
  std::int64_t place;
  std::int64_t panel_place;
  /// The panel's outputs.
  std::int64_t first;
  std::int64_t end;
  /// How far apart the copies of the panel's states are.
  std::ptrdiff_t pitch;
};

/// Calls `use` with the walk over a span's box.
template <Traversal Order, class F, class Cells, class Use>
void with_walk_of([[maybe_unused]] const F& field, const Cells& box, const Use& use) {
  if constexpr (PiecewiseField<F>) {
    const Piece<F::rank> pieces[] = {{arrange<Order>(box), 0}, {{}, box.size()}};
    use(PieceWalk<F::rank, Order>{{{pieces}, 1, box.size(), static_cast<int>(box.extent(F::rank - 1))}});
  } else {
    use(walk_of<Order>(field.box(), box));
  }
}

/// Turns an output for each cell into one for each value of the tile.
template <class T>
void drop_masked(const Tile<T>& tile, int* outputs) {
  if (tile.offsets == nullptr) return;
  for (int index = 0; index < tile.size; ++index) outputs[index] = outputs[tile.offsets[index]];
}

template <Traversal Order, class Partition>
class Mapper;

template <Traversal Order, int Rank>
class Mapper<Order, Lattice<Rank>> : public WindowRows {
 public:
  template <class Cells, class Walk>
  Mapper(const Lattice<Rank>& lattice, const Cells& box, const Walk& /*walk*/, const SpanStart& start)
      : WindowRows(rows_of(lattice, box, start)) {}

 private:
  template <class Cells>
  static WindowRows rows_of(const Lattice<Rank>& lattice, const Cells& box, const SpanStart& start) {
    WindowRows::Axis axes[Rank];
    std::int64_t output = -start.first;
    std::int64_t step = 1;
    for (int axis = Rank - 1; axis >= 0; --axis) {
      const std::int64_t offset = box.begin[axis] - lattice.origin[axis];
      axes[Rank - 1 - axis] = {box.extent(axis), lattice.window[axis], offset % lattice.window[axis], step};
      output += offset / lattice.window[axis] * step;
      step *= lattice.windows.end[axis];
    }
    return {axes, Rank, output, start.place};
  }
};

template <Traversal Order>
class Mapper<Order, Offsets> {
 public:
  template <class Cells, class Walk>
  Mapper(const Offsets& partition, const Cells& /*box*/, const Walk& /*walk*/, const SpanStart& start)
      : ends_(partition.offsets.host + start.first + 1),
        outputs_(static_cast<int>(start.end - start.first)),
        place_(ends_[-1] + start.panel_place),
        output_(static_cast<int>(std::upper_bound(ends_, ends_ + outputs_, place_) - ends_)) {}

  /// How many cells a segment has on average.
  std::int64_t stretch_cells() const { return (ends_[outputs_ - 1] - ends_[-1]) / outputs_; }

  template <class Reader>
  [[gnu::always_inline]] void feed(int count, Reader reader) {
    if constexpr (requires { &Reader::take; }) {
      if (sorting_pays(count)) {
        ShortStretches later;
        cut(count, [&](int stop, int output) { reader.along_or_later(stop, output, later); });
        return reader.take(later);
      }
    }
    cut(count, [&](int stop, int output) { reader.along(stop, output); });
  }

 private:
  /// Whether the next `count` cells have many segments, which are not of one length.
  bool sorting_pays(int count) const {
    constexpr int many = 48;
    const std::int64_t* const ends = ends_ + output_;
    return output_ + many < outputs_ && ends[many] < place_ + count &&
           ends[many] - ends[0] != many * (ends[1] - ends[0]);
  }

  template <class Along>
  [[gnu::always_inline]] void cut(int count, const Along& along) {
    const std::int64_t* const ends = ends_;
    const std::int64_t place = std::exchange(place_, place_ + count);
    int output = output_;
    for (;; ++output) {
      const std::int64_t end = ends[output] - place;
      along(static_cast<int>(std::min<std::int64_t>(end, count)), output);
      if (end >= count) break;
    }
    output_ = output;
  }

  /// Where each of the panel's segments ends.
  const std::int64_t* ends_;
  int outputs_;
  std::int64_t place_;
  int output_;
};

template <class Key, class Walk>
struct KeyStart {
  const Key& key;
  const Walk& walk;
  std::int64_t place;
};

/// Gives the cells of a span their indices on one axis of the outputs.
template <Traversal Order, class Key>
class KeyIndices {
  using F = typename Key::field_type;
  using T = typename F::value_type;

 public:
  template <class Walk>
  explicit KeyIndices(const KeyStart<Key, Walk>& start)
      : key_(&start.key), tiles_(start.key.field, start.walk, start.place, buffer_) {}

  /// Writes the next `count`, with -1 for a rejected cell.
  void next(int count, TileBuffer<int>& buffer) {
    int* const indices = buffer.cursor();
    tile_ = tiles_.next(count);
    if constexpr (F::masked) {
      std::fill_n(indices, count, -1);
      for (int index = 0; index < tile_.size; ++index)
        indices[tile_.offsets[index]] = key_->scale.find(tile_[index]);
    } else if constexpr (std::is_same_v<T, int>) {
      transform(tile_, buffer, [](int key) { return key; });
    } else {
      const EdgeTable edges = key_->scale;
      int index = 0;
      if constexpr (BLOCKFOLD_HAS_HIGHWAY == 1) {
        if (edges.grid.even) index = count / packet_cells * packet_cells;
        if (index > 0 && simd::BinKernel<T>::find(tile_, edges.grid, indices)) {
          for (int early = 0; early < index; ++early) {
            if (indices[early] < 0) indices[early] = edges.find(tile_[early]);
          }
        }
      }
      for (; index < count; ++index) indices[index] = edges.find(tile_[index]);
    }
  }

  int size() const { return key_->scale.size(); }
  const Tile<T>& tile() const { return tile_; }

 private:
  const Key* key_;
  TileBuffer<T> buffer_;
  Tiles<F, Order> tiles_;
  Tile<T> tile_;
};

template <Traversal Order, class... Keys>
class Mapper<Order, Keyed<Keys...>> {
  using Partition = Keyed<Keys...>;
  using All = std::index_sequence_for<Keys...>;

 public:
  template <class Cells, class Walk>
  Mapper(const Partition& partition, const Cells& /*box*/, const Walk& walk, const SpanStart& start)
      : Mapper(All{}, partition, walk, start) {}

  template <class T>
  void find(const Tile<T>& tile, int count, TileBuffer<int>& buffer) {
    int* const outputs = buffer.cursor();
    std::apply(
        [&](auto& first, auto&... rest) {
          first.next(count, buffer);
          (combine(rest, count, outputs), ...);
        },
        keys_);
    if constexpr (Partition::masked) {
      for (int cell = 0; cell < count; ++cell) outputs[cell] = outputs[cell] < 0 ? spare_ : outputs[cell];
    }
    drop_masked(tile, outputs);
  }

  /// The keys of a later tile.
  [[gnu::always_inline]] void prefetch(int packet) const {
    std::apply([packet](const auto&... each) { (each.tile().prefetch(packet), ...); }, keys_);
  }

  std::array<RawTile, sizeof...(Keys)> key_tiles() const {
    return std::apply([](const auto&... each) { return std::array{RawTile(each.tile())...}; }, keys_);
  }

 private:
  template <std::size_t... I, class Walk>
  Mapper(std::index_sequence<I...> /*keys*/, const Partition& partition, const Walk& walk,
         const SpanStart& start)
      : keys_(KeyStart<Keys, Walk>{item<I>(partition.keys), walk, start.place}...), spare_(partition.count) {}

  template <class Indices>
  static void combine(Indices& later, int count, int* outputs) {
    TileBuffer<int> buffer;
    later.next(count, buffer);
    const int* const indices = buffer.cursor();
    const int size = later.size();
    for (int cell = 0; cell < count; ++cell)
      outputs[cell] = Partition::masked && indices[cell] < 0 ? -1 : outputs[cell] * size + indices[cell];
  }

  std::tuple<KeyIndices<Order, Keys>...> keys_;
  /// One more state follows the outputs', for the cells that have none.
  int spare_;
};

}  // namespace blockfold::detail::host
