#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <blockfold/core/traversal.hpp>
#include <blockfold/engine/host/array_tiles.hpp>
#include <blockfold/engine/host/shape.hpp>
#include <blockfold/engine/host/tile.hpp>
#include <blockfold/field/array_field.hpp>

// The only part of the host engine that depends on a field's type: `Tiles<F, Order>` gives one tile after
// another, from a place in the traversal onwards.

namespace blockfold::detail::host {

template <Traversal Order, int Rank, class Index>
Shape shape_of(const Box<Rank, Index>& box) {
  Shape shape{.rank = Rank, .reversed = Order == Traversal::first_fastest};
  const auto arranged = arrange<Order>(box);
  for (int axis = 0; axis < Rank; ++axis) shape.extents[axis] = arranged.extent(axis);
  return shape;
}

/// Evaluates a field into a buffer, in plain loops that the caller's compiler can vectorise.
template <class F, Traversal Order>
class Tiles {
  using T = typename F::value_type;
  using Index = typename F::index_type;
  using Cell = Coordinates<F::rank, Index>;
  static constexpr int column = F::rank - 1;
  static constexpr int row = std::max(F::rank - 2, 0);

 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): next() fills offsets_.
  Tiles(const F& field, const Shape& /*shape*/, std::int64_t place, T* buffer)
      : field_(&field),
        box_(arrange<Order>(field.box)),
        at_(cell_at(box_, place)),
        place_(place),
        buffer_(buffer) {
    for (int group = 0; group * group_cells < tile_cells<T>; ++group)
      groups_[group] = buffer + group * group_cells;
  }

  Tile<T> next(int count) {
    int kept = 0;
    for (int done = 0; done < count;) {
      const std::int64_t room = static_cast<std::int64_t>(box_.end[column]) - at_[column];
      const auto length = static_cast<int>(std::min<std::int64_t>(room, count - done));
      int rows = 1;
      if (F::rank > 1 && length == box_.extent(column)) {
        rows = static_cast<int>(std::min<std::int64_t>((count - done) / length,
                                                       static_cast<std::int64_t>(box_.end[row]) - at_[row]));
      }
      if constexpr (F::masked) {
        kept += sift(*field_, at_, length, rows, done, buffer_ + kept, offsets_.data() + kept);
      } else {
        fill(*field_, at_, length, rows, buffer_ + kept);
        kept += length * rows;
      }
      done += length * rows;
      advance(length, rows);
    }
    place_ += count;
    return {{groups_.data(), kept}, place_ - count, F::masked ? offsets_.data() : nullptr};
  }

 private:
  /// Out of line, so that `__restrict` holds and the field's members stay in registers.
  [[gnu::noinline]] static void fill(const F& field, Cell cell, int length, int rows, T* __restrict out) {
    const Index first = cell[column];
    for (; rows > 0; --rows, out += length) {
      int done = 0;
      // A loop of fixed length vectorises with no prologue or remainder, and also at -O2.
      for (; done + group_cells <= length; done += group_cells) {
        for (int lane = 0; lane < group_cells; ++lane) {
          cell[column] = first + done + lane;
          field.template load<true>(arrange<Order>(cell), out[done + lane]);
        }
      }
      for (; done < length; ++done) {
        cell[column] = first + done;
        field.template load<true>(arrange<Order>(cell), out[done]);
      }
      if constexpr (F::rank > 1) ++cell[row];
    }
  }

  /// Packs the cells that are kept together, without a branch, so that the folds need know nothing of masks.
  [[gnu::noinline]] static int sift(const F& field, Cell cell, int length, int rows, int offset,
                                    T* __restrict out, std::uint16_t* __restrict offsets) {
    const Index first = cell[column];
    std::ptrdiff_t kept = 0;
    for (; rows > 0; --rows) {
      for (int done = 0; done < length; ++done, ++offset) {
        cell[column] = first + done;
        offsets[kept] = static_cast<std::uint16_t>(offset);
        kept += field.template load<true>(arrange<Order>(cell), out[kept]) ? 1 : 0;
      }
      if constexpr (F::rank > 1) ++cell[row];
    }
    return static_cast<int>(kept);
  }

  void advance(int length, int rows) {
    at_[column] += length;
    for (int axis = column; axis > 0 && at_[axis] == box_.end[axis]; --axis, rows = 1) {
      at_[axis] = box_.begin[axis];
      at_[axis - 1] += rows;
    }
  }

  const F* field_;
  Box<F::rank, Index> box_;
  Cell at_;
  std::int64_t place_;
  T* buffer_;
  std::array<const void*, max_groups> groups_;
  std::array<std::uint16_t, F::masked ? tile_cells<T> : 1> offsets_;
};

/// A stored field is read where it lies.
template <class View, class Index, Traversal Order>
class Tiles<ArrayField<View, Index>, Order> {
  using F = ArrayField<View, Index>;
  using T = typename F::value_type;

 public:
  Tiles(const F& field, const Shape& shape, std::int64_t place, T* buffer)
      : tiles_(shape, memory_of(field), place), place_(place), buffer_(buffer) {}

  Tile<T> next(int count) {
    place_ += count;
    return {tiles_.next(count, buffer_), place_ - count};
  }

 private:
  static ArrayMemory memory_of(const F& field) {
    ArrayMemory memory{.first = reinterpret_cast<const std::byte*>(field.view.data()),
                       .cell_bytes = sizeof(T)};
    for (int axis = 0; axis < F::rank; ++axis) {
      const auto stride = static_cast<std::int64_t>(field.view.stride(axis) * sizeof(T));
      memory.strides[Order == Traversal::last_fastest ? axis : F::rank - 1 - axis] = stride;
      memory.first += stride * (static_cast<std::int64_t>(field.box.begin[axis]) - field.origin[axis]);
    }
    return memory;
  }

  ArrayTiles tiles_;
  std::int64_t place_;
  T* buffer_;
};

}  // namespace blockfold::detail::host
