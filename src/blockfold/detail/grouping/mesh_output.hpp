#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include <blockfold/core/for_each.hpp>
#include <blockfold/core/workspace.hpp>
#include <blockfold/detail/field/field_base.hpp>
#include <blockfold/detail/grouping/overlap.hpp>
#include <blockfold/detail/partition/sink.hpp>
#include <blockfold/grouping/grouping.hpp>

// A `MeshArray` as the output of a grouped call. The results of `per_block` go to the block of the same
// number, and any others to the cell of the same global index. The engines write through strides, so if no
// strides describe the array, they write to a table in scratch that is then copied.

namespace blockfold::detail {

template <class Array>
concept MeshOutput =
    Field<Array> && StoredByBlock<Array> &&
    !std::is_const_v<std::remove_reference_t<decltype(*memory_of(std::declval<const Array&>(), 0).origin)>>;

template <class Array>
Box<Array::rank - 1, std::int64_t> interior_of(const Array& array, int block) {
  Box<Array::rank - 1, std::int64_t> interior;
  for (int axis = 0; axis < Array::rank - 1; ++axis) interior.end[axis] = array.mesh().extent(block, axis);
  return interior;
}

/// Throws unless the array's grid has a cell for each result.
template <class Array>
void check_mesh_output(const Array& array, const host::Shape& shape) {
  constexpr int axes = Array::rank - 1;
  const auto refuse = [&](const std::string& problem) {
    fail("reduce_into", "the output, " + array.name() + ", " + problem);
  };
  if (shape.rank != axes) refuse("has blocks, but the grouping is not per_block on a mesh");
  const auto& data = data_of(array.mesh());
  if (!data || data->layout->blocks().empty()) refuse("has no blocks");
  if (data->layout->is_refined() || data->staggered != decltype(data->staggered){})
    refuse("must be on cells of one level, unless the grouping is per_block");
  const auto& cells = data->layout->cells(data->layout->blocks().front().level);
  Box<axes, std::int64_t> given;
  Box<axes, std::int64_t> needed;
  for (int axis = 0; axis < axes; ++axis) {
    given.end[axis] = cells[cells.size() - axes + axis];
    needed.end[axis] = shape.extents[axis];
  }
  if (given != needed)
    refuse("is on a grid of " + to_string(given) + " but the grouping gives " + to_string(needed) +
           " results");
}

/// Throws unless each block has a cell for each of its results.
template <class Array, int Rank>
void check_mesh_output(const Array& array, const ShapeByBlock<Rank>& shape) {
  constexpr int axes = Array::rank - 1;
  const auto refuse = [&](const std::string& problem) {
    fail("reduce_into", "the output, " + array.name() + ", " + problem);
  };
  if (shape.rank != axes + 1) {
    refuse("has " + std::to_string(axes) + " axes in a block, but the grouping keeps " +
           std::to_string(shape.rank - 1));
  }
  const int blocks = shape.blocks.count > 0 ? shape.blocks.list[shape.blocks.count - 1].box.end[0] : 0;
  if (array.mesh().block_count() != blocks) {
    refuse("has " + std::to_string(array.mesh().block_count()) + " blocks here, but the field has " +
           std::to_string(blocks));
  }
  for (std::int64_t piece = 0; piece < shape.blocks.count; ++piece) {
    const Box<Rank>& box = shape.blocks.list[piece].box;
    Box<axes, std::int64_t> needed;
    for (int axis = 1, kept = 0; axis < Rank; ++axis) {
      if (shape.widths[axis] != 0) needed.end[kept++] = divide_up(box.extent(axis), shape.widths[axis]);
    }
    for (int block = box.begin[0]; block < box.end[0]; ++block) {
      if (interior_of(array, block) == needed) continue;
      refuse("is " + to_string(interior_of(array, block)) + " in block " + std::to_string(block) +
             " but the grouping gives " + to_string(needed) + " results there");
    }
  }
}

/// The array itself, if it has room for just these results in blocks that are alike and evenly spaced.
/// Otherwise the destination has no memory.
template <class Array>
Destination<typename Array::value_type> strides_of(const Array& array, const host::Shape& shape) {
  using T = typename Array::value_type;
  const int blocks = array.mesh().block_count();
  if (shape.rank != Array::rank || shape.extents[0] != blocks || blocks == 0) return {};
  const auto address = [&](int block) {
    return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(memory_of(array, block).origin));
  };
  const auto& first = memory_of(array, 0);
  Destination<T> result{reinterpret_cast<std::byte*>(first.origin), shape.rank, {blocks}};
  result.strides[0] = blocks > 1 ? address(1) - address(0) : 0;
  if (result.strides[0] < 0) return {};
  for (int axis = 1; axis < Array::rank; ++axis) {
    result.extents[axis] = shape.extents[axis];
    result.strides[axis] = first.strides[axis - 1] * std::int64_t{sizeof(T)};
  }
  for (int block = 0; block < blocks; ++block) {
    bool alike = address(block) - address(0) == block * result.strides[0];
    for (int axis = 0; axis < Array::rank - 1; ++axis) {
      alike = alike && array.mesh().extent(block, axis) == shape.extents[axis + 1] &&
              memory_of(array, block).strides[axis] == first.strides[axis];
    }
    if (!alike) return {};
  }
  return result;
}

/// Enough of an array to tell that it has been passed twice.
template <class Array>
StridedMemory memory_of_first_block([[maybe_unused]] const Array& array) {
  if constexpr (MeshOutput<Array>) {
    if (array.mesh().block_count() > 0) {
      const auto interior = interior_of(array, 0);
      const auto& memory = memory_of(array, 0);
      return memory_of_box(memory.origin, interior, interior.begin,
                           [&](int axis) { return memory.strides[axis]; });
    }
  }
  return {};
}

template <class Row, class Execution>
Row* reserve_results(const Execution& execution, Arenas& arenas, const host::Shape& shape) {
  std::size_t count = 1;
  for (int axis = 0; axis < shape.rank; ++axis) count *= shape.extents[axis];
  if constexpr (runs_on_host<Execution>) {
    return arenas.staging.reserve<Row>(execution, count);
  } else {
    return arenas.results.reserve<Row>(execution, count);
  }
}

/// Copies an array's cells to their places in a table of results, or `back`.
template <class Array>
struct TableCopy {
  using T = typename Array::value_type;

  Array array;
  /// If it has an axis for blocks, it begins at the array's first.
  Destination<T> table;
  bool back;

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int block, Indices... indices) const {
    const bool by_block = table.rank == Array::rank;
    const std::int64_t* const strides = table.strides + (by_block ? 1 : 0);
    const auto& begin = array.mesh().box(block).begin;
    std::byte* place = table.first + (by_block ? block * table.strides[0] : 0);
    int axis = 0;
    ((place += ((by_block ? 0 : begin[axis]) + indices) * strides[axis], ++axis), ...);
    if (back) {
      array(block, indices...) = *reinterpret_cast<const T*>(place);
    } else {
      *reinterpret_cast<T*>(place) = array(block, indices...);
    }
  }

  template <class Execution>
  void launch(const std::string& label, const Execution& execution) const {
    for_each_cell<Array::layout>(label, execution, whole_blocks_of(array.mesh()), *this, array.memory_order);
  }
};

/// An output's table in scratch, if it needs one.
template <class Array>
class StagedOutput {
  using Results = Destination<typename Array::value_type>;

 public:
  /// If the `results` have no memory, they get the `table`. It starts with the array's cells, because a call
  /// may leave some outputs as they were.
  template <class Execution, class Shape>
  void open([[maybe_unused]] const Execution& execution, [[maybe_unused]] const Array& array,
            [[maybe_unused]] const Shape& shape, [[maybe_unused]] const Results& table,
            [[maybe_unused]] Results& results) {
    if constexpr (MeshOutput<Array>) {
      if (results.first != nullptr) return;
      results = table_ = table;
      if constexpr (requires { shape.first; }) table_.first += shape.first * table.strides[0];
      static const std::string label = "blockfold::reduce_into";
      TableCopy<Array>{array, table_, false}.launch(label, execution);
    }
  }

  /// Whether it queued a copy.
  template <class Execution>
  bool close([[maybe_unused]] const std::string& label, [[maybe_unused]] const Execution& execution,
             [[maybe_unused]] const Array& array) const {
    if constexpr (MeshOutput<Array>) {
      if (table_.first != nullptr) TableCopy<Array>{array, table_, true}.launch(label, execution);
    }
    return table_.first != nullptr;
  }

 private:
  Results table_;
};

}  // namespace blockfold::detail
