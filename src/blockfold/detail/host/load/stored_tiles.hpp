#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <blockfold/detail/field/array_field.hpp>
#include <blockfold/detail/host/load/array_tiles.hpp>
#include <blockfold/detail/host/load/tiles.hpp>

namespace blockfold::detail::host {

/// Whether a field is stored, and its tiles point to where the cells lie. Other numbers than `float` and
/// `double` have no compiled kernels, and are quicker in accumulators.
template <class F, class T = typename F::value_type>
concept ReadInPlace = (is_array_field<F> || StoredByBlock<F>) && !is_columnar<T> && (Ieee<T> || !Number<T>);

template <ReadInPlace F, Traversal Order>
  requires(!PiecewiseField<F>)
class Tiles<F, Order> {
  using T = typename F::value_type;

 public:
  Tiles(const F& field, const BoxWalk& walk, std::int64_t place, TileBuffer<T>& buffer)
      : tiles_(sizeof(T), field.box().size(), buffer.bytes), place_(place) {
    tiles_.enter(walk, memory_at(field, walk), place, place % packet_cells == 0);
  }

  static std::int64_t row(const F& field, const BoxWalk& walk) {
    return joined_row(walk, memory_at(field, walk));
  }

  Tile<T> next(int count) {
    place_ += count;
    return {{tiles_.next(count)}, place_ - count};
  }

  Tile<T> next_in_stream(int count) {
    Tile<T> tile = next(count);
    tiles_.shorten_prefetch(tile);
    return tile;
  }

 private:
  static ArrayMemory memory_at(const F& field, const BoxWalk& walk) {
    ArrayMemory memory{.first = reinterpret_cast<const std::byte*>(field.view.data())};
    for (int axis = 0; axis < F::rank; ++axis) {
      const auto stride = static_cast<std::int64_t>(field.view.stride(axis) * sizeof(T));
      const int arranged = arranged_axis(Order, F::rank, axis);
      memory.strides[arranged] = stride;
      memory.first += stride * (walk.begin[arranged] - field.origin[axis]);
    }
    return memory;
  }

  ArrayTiles tiles_;
  std::int64_t place_;
};

/// Copies cells across blocks that no one stride joins. The keys of bins may be such, because they are taken
/// in the order of another field.
template <class F>
class Gatherer {
  using T = typename F::value_type;
  static constexpr Traversal order = Traversal::first_fastest;

 public:
  Gatherer(const PieceWalk<F::rank, order>& walk, std::int64_t place, TileBuffer<T>& buffer)
      : next_(walk, place), place_(place), cells_(buffer.cursor()), tile_(cells_, tile_cells<T>) {}

  Tile<T> next(const F& field, int count) {
    for (int index = 0; index < count; ++index, next_.advance({1, 1}))
      put(cells_, index, field(arrange<order>(next_.at())));
    place_ += count;
    return tile_.tile(count, place_ - count, nullptr);
  }

 private:
  PatchCursor<F::rank, int, true, order> next_;
  std::int64_t place_;
  TileCursor<T> cells_;
  BufferedTile<T> tile_;
};

/// A tile runs on from one block into the next, so small and uneven blocks make full tiles too. It
/// reads one array after another: a block, or all of a piece if the walk crosses blocks.
template <ReadInPlace F, Traversal Order>
  requires PiecewiseField<F>
class Tiles<F, Order> {
  using T = typename F::value_type;
  using Walk = PieceWalk<F::rank, Order>;
  static constexpr int rank = F::rank - 1;
  struct Unused {
    template <class... Arguments>
    explicit Unused(const Arguments&... /*arguments*/) {}
  };

 public:
  Tiles(const F& field, const Walk& walk, std::int64_t place, TileBuffer<T>& buffer)
      : field_(&field),
        tiles_(sizeof(T), field.mesh().size(), buffer.bytes),
        piece_(walk.pieces.find(place)),
        place_(place),
        end_(walk.pieces.cells),
        aligned_(place % packet_cells == 0),
        gatherer_(walk, place, buffer) {
    const std::int64_t offset = place - piece_->first;
    block_ = piece_->box.begin[0] + static_cast<int>(offset / array_cells());
    enter(offset % array_cells());
  }

  /// The first block stands for all.
  static std::int64_t row(const F& field, const Walk& walk) {
    const Box<F::rank>& box = walk.pieces.find(0)->box;
    return joined_row(array_shape(box), {.strides = byte_strides(field, box.begin[0])});
  }

  Tile<T> next(int count) {
    if constexpr (Walk::crosses_blocks) {
      if (block_stride_of(*field_) == 0) return gatherer_.next(*field_, count);
    }
    const std::uintptr_t start = tiles_.address();
    for (int done = 0; done < count;) {
      const auto run = static_cast<int>(std::min<std::int64_t>(count - done, array_end_ - place_));
      tiles_.take(done, done + run);
      done += run;
      place_ += run;
      if (place_ == array_end_ && place_ < end_) next_array();
    }
    return {{tiles_.tile(count, start)}, place_ - count};
  }

  Tile<T> next_in_stream(int count) {
    Tile<T> tile = next(count);
    tiles_.shorten_prefetch(tile);
    return tile;
  }

 private:
  std::int64_t array_cells() const {
    return Walk::crosses_blocks ? piece_->box.size() : piece_->block_cells();
  }

  static Shape array_shape(const Box<F::rank>& blocks) {
    Shape shape{.rank = F::rank};
    for (int axis = 0; axis < F::rank; ++axis)
      shape.extents[arranged_axis(Order, F::rank, axis)] =
          axis > 0 || Walk::crosses_blocks ? blocks.extent(axis) : 1;
    return shape;
  }

  static std::array<std::int64_t, max_rank> byte_strides(const F& field, int block) {
    std::array<std::int64_t, max_rank> strides{};
    for (int axis = 0; axis < F::rank; ++axis) {
      const std::int64_t stride =
          axis == 0 ? block_stride_of(field) : memory_of(field, block).strides[axis - 1];
      strides[arranged_axis(Order, F::rank, axis)] = stride * static_cast<std::int64_t>(sizeof(T));
    }
    return strides;
  }

  const std::byte* first_cell() const {
    const auto& memory = memory_of(*field_, block_);
    const T* first = memory.origin;
    for (int axis = 0; axis < rank; ++axis) first += memory.strides[axis] * piece_->box.begin[axis + 1];
    return reinterpret_cast<const std::byte*>(first);
  }

  void enter(std::int64_t offset) {
    tiles_.enter(array_shape(piece_->box), {first_cell(), byte_strides(*field_, block_)}, offset,
                 aligned_ && (place_ - offset) % packet_cells == 0);
    array_cells_ = array_cells();
    array_end_ = place_ - offset + array_cells_;
  }

  void next_array() {
    if (Walk::crosses_blocks || ++block_ == piece_->box.end[0]) {
      block_ = (++piece_)->box.begin[0];
    } else if (std::ranges::equal(memory_of(*field_, block_).strides,
                                  memory_of(*field_, block_ - 1).strides)) {
      array_end_ += array_cells_;
      return tiles_.repeat_at(first_cell());
    }
    enter(0);
  }

  const F* field_;
  ArrayTiles tiles_;
  const Piece<F::rank>* piece_;
  int block_ = 0;
  std::int64_t array_cells_ = 0;
  std::int64_t array_end_ = 0;
  std::int64_t place_;
  std::int64_t end_;
  bool aligned_;
  std::conditional_t<Walk::crosses_blocks, Gatherer<F>, Unused> gatherer_;
};

/// Whether to read a field in several streams. Short ragged rows gain nothing, because most of their cells
/// are copied first.
template <Traversal Order, ReadInPlace F, class Walk>
bool streams_pay(const F& field, const Walk& walk) {
  if (!is_uncached(domain_of(field).size(), sizeof(typename F::value_type))) return false;
  const std::int64_t row = Tiles<F, Order>::row(field, walk);
  return row <= packet_cells || row >= short_row || row % packet_cells == 0;
}

/// A field whose cells may go straight to accumulators. Any other is folded from tiles.
template <class F>
concept Accumulates = !ReadInPlace<F> && (!F::masked || has_zero<typename F::value_type>());

}  // namespace blockfold::detail::host
