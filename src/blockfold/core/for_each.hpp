#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include <blockfold/core/box.hpp>
#include <blockfold/detail/domain/pieces.hpp>
#include <blockfold/detail/domain/traversal.hpp>
#include <blockfold/detail/support/invoke.hpp>
#include <blockfold/detail/support/launch.hpp>
#include <blockfold/reduce/call_options.hpp>

namespace blockfold {
namespace detail {

/// One work item is a piece of a row: long on a host, so that it vectorises, and one cell on a device.
template <bool OnHost, Traversal Order, int Rank, class Index, class Function>
struct ForEachKernel {
  static constexpr int last = Rank - 1;
  static constexpr std::int64_t piece_cells = OnHost ? 1024 : 1;

  /// Its axes are in the order of the traversal.
  Box<Rank, Index> box;
  std::int64_t pieces_per_row;
  std::decay_t<Function> function;

  KOKKOS_FUNCTION void operator()(std::int64_t piece) const {
    const std::int64_t offset = piece % pieces_per_row * piece_cells;
    auto cell = cell_at(box, piece / pieces_per_row * box.extent(last) + offset);
    const std::int64_t remaining = box.extent(last) - offset;
    const auto end = static_cast<Index>(cell[last] + (remaining < piece_cells ? remaining : piece_cells));
    for (; cell[last] < end; ++cell[last]) {
      invoke_at<OnHost, Index>(function, arrange<Order>(cell), std::make_index_sequence<Rank>{});
    }
  }
};

template <Layout Memory = Layout::right, class Execution, int Rank, class Index, class Function>
void for_each_cell(const std::string& label, const Execution& execution, const Box<Rank, Index>& box,
                   const Function& function) {
  static_assert(TakesIndices<Function, Rank, Index>,
                "blockfold::for_each: the function must take one integer index for each axis");
  if constexpr (TakesIndices<Function, Rank, Index>) {
    check_box("for_each", box);
    if (box.empty()) return;
    constexpr Traversal order = Memory == Layout::left ? Traversal::first_fastest : Traversal::last_fastest;
    using Kernel = ForEachKernel<runs_on_host<Execution>, order, Rank, Index, Function>;
    const Box<Rank, Index> cells = arrange<order>(box);
    const std::int64_t pieces_per_row = divide_up(cells.extent(Rank - 1), Kernel::piece_cells);
    parallel_range(label, execution, cells.size() / cells.extent(Rank - 1) * pieces_per_row,
                   Kernel{cells, pieces_per_row, function});
  }
}

/// One work item is a run of places, so that large and small blocks are shared out evenly.
template <bool OnHost, Traversal Order, int Rank, class Function>
struct ForEachPieceKernel {
  static constexpr int last = Rank - 1;
  static constexpr std::int64_t run_cells = OnHost ? 4096 : 1;

  Pieces<Rank> pieces;
  std::decay_t<Function> function;

  KOKKOS_FUNCTION void operator()(std::int64_t run) const {
    const std::int64_t end = Kokkos::min((run + 1) * run_cells, pieces.cells);
    const Piece<Rank>* piece = pieces.find(run * run_cells);
    for (std::int64_t place = run * run_cells; place < end; ++piece) {
      const Box<Rank> box = arrange<Order>(piece->box);
      auto cell = cell_at(box, place - piece->first);
      for (const std::int64_t stop = Kokkos::min(end, piece[1].first); place < stop;) {
        const auto length =
            static_cast<int>(Kokkos::min<std::int64_t>(stop - place, box.end[last] - cell[last]));
        for (const int row_end = cell[last] + length; cell[last] < row_end; ++cell[last])
          invoke_at<OnHost, int>(function, arrange<Order>(cell), std::make_index_sequence<Rank>{});
        place += length;
        for (int axis = last; axis > 0; --axis) {
          if (cell[axis] != box.end[axis]) break;
          cell[axis] = box.begin[axis];
          ++cell[axis - 1];
        }
      }
    }
  }
};

template <Layout Memory = Layout::right, class Execution, int Rank, class Function>
void for_each_cell(const std::string& label, const Execution& execution, const Pieces<Rank>& pieces,
                   const Function& function, Traversal order = Traversal::last_fastest) {
  static_assert(
      TakesIndices<Function, Rank, int>,
      "blockfold::for_each: on a mesh the function must take a block's number, and then one integer "
      "index for each axis");
  if constexpr (TakesIndices<Function, Rank, int>) {
    if (pieces.cells == 0) return;
    follow_memory<Memory>(pieces, order, [&]<Traversal Order>(TraversalTag<Order>) {
      using Kernel = ForEachPieceKernel<runs_on_host<Execution>, Order, Rank, Function>;
      parallel_range(label, execution, divide_up(pieces.cells, Kernel::run_cells), Kernel{pieces, function});
    });
  }
}

template <class T>
concept PlainInstance = ExecutionSpace<T> || std::is_same_v<T, NoInstance>;

struct ForEachCall {
  static constexpr const char* name = "for_each";

  template <PlainInstance Instance, int Rank, class Index, class Function,
            LeftOrRight Memory = Kokkos::LayoutRight>
  static void run(const CallOptions<Instance>& options, const Box<Rank, Index>& box, const Function& function,
                  const Memory& /*layout*/ = Memory()) {
    for_each_cell<layout_of<Memory>>(
        options.label, instance_or<Kokkos::DefaultExecutionSpace>(options.instance), box, function);
  }

  template <PlainInstance Instance, class Block, class Function>
    requires requires(const Block& block) { block.with_ghosts(); }
  static void run(const CallOptions<Instance>& options, const Block& block, const Function& function) {
    const auto execution = instance_or<typename Block::execution_space>(options.instance);
    static_assert(can_access<std::remove_const_t<decltype(execution)>, typename Block::memory_space>,
                  "blockfold::for_each: the instance cannot reach the block's memory");
    for_each_cell(options.label, execution, block.box(), function);
  }

  template <PlainInstance Instance, class Array, class Function>
    requires requires(const Array& array) { array.mesh(), array.ghosts(0); }
  static void run(const CallOptions<Instance>& options, const Array& array, const Function& function) {
    const auto execution = instance_or<typename Array::execution_space>(options.instance);
    static_assert(can_access<std::remove_const_t<decltype(execution)>, typename Array::memory_space>,
                  "blockfold::for_each: the instance cannot reach the array's memory");
    for_each_cell<Array::layout>(options.label, execution, whole_blocks_of(array.mesh()), function,
                                 array.memory_order);
  }

  template <PlainInstance Instance, Piecewise Mesh, class Function, LeftOrRight Memory = Kokkos::LayoutRight>
  static void run(const CallOptions<Instance>& options, const Mesh& mesh, const Function& function,
                  const Memory& /*layout*/ = Memory()) {
    for_each_cell<layout_of<Memory>>(options.label,
                                     instance_or<Kokkos::DefaultExecutionSpace>(options.instance),
                                     whole_blocks_of(mesh), function);
  }

  template <class Instance, bool Across, class... Others>
  static void run(const CallOptions<Instance, Across>& /*options*/, const Others&... /*others*/) {
    static_assert(sizeof(Instance) == 0,
                  "blockfold::for_each: expected an optional execution space, a Box, a block or a mesh, and "
                  "a function, which after a Box or a mesh may be followed by Kokkos::LayoutLeft{}");
  }
};

}  // namespace detail

/// `for_each([label], [instance], box_or_block, function)` calls `function(k, j, i)` once for each cell, in
/// parallel. On a mesh or a `MeshArray` it calls `function(block, k, j, i)`. It does not fence.
/// It follows the memory of a block or an array. With a `Box` or a mesh, pass `Kokkos::LayoutLeft{}` last if
/// the function uses memory in which the first index is fastest.
template <class... Arguments>
void for_each(const Arguments&... arguments) {
  detail::make_call<detail::ForEachCall>(arguments...);
}

}  // namespace blockfold
