#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <type_traits>

#include <blockfold/core/box.hpp>
#include <blockfold/detail/domain/cell_launch.hpp>
#include <blockfold/detail/domain/row_launch.hpp>
#include <blockfold/detail/field/field_base.hpp>
#include <blockfold/detail/support/invoke.hpp>
#include <blockfold/detail/support/launch.hpp>
#include <blockfold/reduce/call_options.hpp>

namespace blockfold {
namespace detail {

/// `order` counts only if the memory is strided.
template <Layout Memory, class Execution, class Cells, class Function>
void launch_in_order(const std::string& label, const Execution& execution, const Cells& cells,
                     const Function& function, Traversal order) {
  follow_memory<Memory>(cells, order, [&]<Traversal Order>(TraversalTag<Order>) {
    if constexpr (runs_on_host<Execution>) {
      launch_by_rows<Order>(label, execution, cells, function);
    } else {
      launch_by_cells<Order>(label, execution, cells, function);
    }
  });
}

template <Layout Memory = Layout::right, class Execution, int Rank, class Index, class Function>
void for_each_cell(const std::string& label, const Execution& execution, const Box<Rank, Index>& box,
                   const Function& function, Traversal order = Traversal::last_fastest) {
  static_assert(TakesIndices<Function, Rank, Index>,
                "blockfold::for_each: the function must take one integer index for each axis");
  if constexpr (TakesIndices<Function, Rank, Index>) {
    check_box("for_each", box);
    if (!box.empty()) launch_in_order<Memory>(label, execution, box, function, order);
  }
}

template <Layout Memory = Layout::right, class Execution, int Rank, class Function>
void for_each_cell(const std::string& label, const Execution& execution, const Pieces<Rank>& pieces,
                   const Function& function, Traversal order = Traversal::last_fastest) {
  static_assert(
      TakesIndices<Function, Rank, int>,
      "blockfold::for_each: on a mesh the function must take a block's number, and then one integer "
      "index for each axis");
  if constexpr (TakesIndices<Function, Rank, int>) {
    if (pieces.cells > 0) launch_in_order<Memory>(label, execution, pieces, function, order);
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

  /// A masked field is left out, because its function would also be called for the cells that it rejects.
  template <PlainInstance Instance, Field F, class Function>
    requires(!F::masked)
  static void run(const CallOptions<Instance>& options, const F& field, const Function& function) {
    const auto execution = instance_or<ExecutionSpaceOf<F>>(options.instance);
    static_assert(F::template readable_from<std::remove_const_t<decltype(execution)>>,
                  "blockfold::for_each: the instance cannot reach the array's memory");
    if (field.postponed != nullptr) fail(field.postponed);
    if constexpr (PiecewiseField<F>) {
      for_each_cell<F::layout>(options.label, execution, whole_blocks_of(field.mesh()), function,
                               field.memory_order);
    } else {
      for_each_cell<F::layout>(options.label, execution, field.box(), function, field.memory_order);
    }
  }

  template <PlainInstance Instance, PlainView View, class Function>
  static void run(const CallOptions<Instance>& options, const View& view, const Function& function) {
    const auto execution = instance_or<typename View::execution_space>(options.instance);
    static_assert(can_access<std::remove_const_t<decltype(execution)>, typename View::memory_space>,
                  "blockfold::for_each: the instance cannot reach the View's memory");
    Box<static_cast<int>(View::rank()), std::int64_t> box;
    for (int axis = 0; axis < decltype(box)::rank; ++axis)
      box.end[axis] = static_cast<std::int64_t>(view.extent(axis));
    for_each_cell<layout_of<typename View::array_layout>>(
        options.label, execution, box, function,
        strides_rise(view, 0) ? Traversal::first_fastest : Traversal::last_fastest);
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
    static_assert(
        sizeof(Instance) == 0,
        "blockfold::for_each: expected an optional execution space, a Box, a block, a mesh, a View or "
        "a field with no mask, and a function, which after a Box or a mesh may be followed by "
        "Kokkos::LayoutLeft{}");
  }
};

}  // namespace detail

/// Calls a function once for each cell, in parallel and without a fence: `for_each([label], [instance],
/// cells, function, [layout])`. The `arguments` are these, in order:
///
/// @param label Names the kernel in Kokkos Tools. It is optional.
/// @param instance The execution space instance to run on. It is optional.
/// @param cells A `Box`, a block, a View, a mesh, a mesh array or a field with no mask.
/// @param function Is called as `function(k, j, i)`, or on a mesh as `function(block, k, j, i)`.
/// @param layout Cells are taken in the order of their memory, but a `Box` or a mesh has no memory. After one
///     of those, pass `Kokkos::LayoutLeft{}` if the function uses arrays whose first index is fastest.
template <class... Arguments>
void for_each(const Arguments&... arguments) {
  detail::make_call<detail::ForEachCall>(arguments...);
}

}  // namespace blockfold
