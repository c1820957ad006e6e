#pragma once

#include <string>
#include <type_traits>

#include <blockfold/block/block.hpp>
#include <blockfold/block/boundary.hpp>
#include <blockfold/core/for_each.hpp>
#include <blockfold/reduce/call_options.hpp>

namespace blockfold {
namespace detail {

/// How one kind of array fills its ghosts: its `rank`, `has_walls(array, axis)`, and `fill` for one side.
template <class Array>
struct GhostFiller;

template <bool OnHost, class Block, class Condition>
struct FillBlockGhost {
  Block block;
  Walls walls;
  std::decay_t<Condition> condition;

  template <class... Indices>
  KOKKOS_FUNCTION void operator()(Indices... indices) const {
    fill_ghost<OnHost>(block, Coordinates<Block::rank>(indices...), walls, condition);
  }
};

template <class T, int Rank, class MemorySpace>
struct GhostFiller<Block<T, Rank, MemorySpace>> {
  using Array = Block<T, Rank, MemorySpace>;
  static constexpr int rank = Rank;

  static bool has_walls(const Array& /*block*/, int /*axis*/) { return true; }

  template <class Execution, class Condition>
  static void fill(const std::string& label, const Execution& execution, const Array& block, const Side& side,
                   const Condition& condition) {
    Box<Rank> ghosts = block.with_ghosts().box();
    const int cells = ghosts.end[side.axis] - block.ghosts(side.axis);
    if (cells == 0) return;
    (side.upper ? ghosts.begin : ghosts.end)[side.axis] = side.upper ? cells : 0;
    for_each_cell(label, execution, ghosts,
                  FillBlockGhost<runs_on_host<Execution>, Array, Condition>{
                      block, {side.axis, 0, cells, 0}, condition});
  }
};

template <class Array>
concept HasGhosts = requires { GhostFiller<Array>::rank; };

struct FillGhostsCall {
  static constexpr const char* name = "fill_ghosts";

  template <PlainInstance Instance, HasGhosts Array, class Condition>
  static void run(const CallOptions<Instance>& options, const Array& array, const Condition& condition) {
    for (int axis = 0; axis < GhostFiller<Array>::rank; ++axis) {
      if (!GhostFiller<Array>::has_walls(array, axis)) continue;
      for (const bool upper : {false, true}) run(options, array, Side{axis, upper}, condition);
    }
  }

  template <PlainInstance Instance, HasGhosts Array, class Condition>
  static void run(const CallOptions<Instance>& options, const Array& array, const Side& side,
                  const Condition& condition) {
    using T = typename Array::value_type;
    const auto execution = instance_or<typename Array::execution_space>(options.instance);
    if constexpr (!BoundaryCondition<Condition, T, Array::rank>) {
      static_assert(
          sizeof(T) == 0,
          "blockfold::fill_ghosts: the condition must be Constant, ZeroGradient, Periodic, Reflecting, or a "
          "function from a ghost's indices to its value");
    } else if constexpr (!can_access<std::remove_const_t<decltype(execution)>,
                                     typename Array::memory_space>) {
      static_assert(sizeof(T) == 0, "blockfold::fill_ghosts: the instance cannot reach the array's memory");
    } else {
      const auto refuse = [&](const std::string& problem) {
        fail(name, quote(array.label(), "the array") + problem);
      };
      if (side.axis < 0 || side.axis >= GhostFiller<Array>::rank)
        refuse(" has no axis " + std::to_string(side.axis));
      if (!GhostFiller<Array>::has_walls(array, side.axis))
        refuse(" is periodic on axis " + std::to_string(side.axis) + ", so exchange_ghosts fills that side");
      if constexpr (std::is_same_v<Condition, Reflecting> && !Negatable<T>) {
        if (condition.odd) refuse(" has values with no negative, so they cannot be reflected as odd");
      }
      GhostFiller<Array>::fill(options.label, execution, array, side, condition);
    }
  }

  template <class Instance, bool Across, class... Others>
  static void run(const CallOptions<Instance, Across>& /*options*/, const Others&... /*others*/) {
    static_assert(sizeof(Instance) == 0,
                  "blockfold::fill_ghosts: expected a block or a writable MeshArray, an optional Side, and a "
                  "condition");
  }
};

}  // namespace detail

/// Sets the ghosts beyond the walls of the domain, with their edges and corners, and does not fence:
/// `fill_ghosts([label], [instance], array, [side], condition)`. The `arguments` are these, in order:
///
/// @param label Names the kernel in Kokkos Tools. It is optional.
/// @param instance The execution space instance to run on. It is optional.
/// @param array A block or a mesh array.
/// @param side The `Side` to fill. Without one, each wall is filled in turn, first axis first.
/// @param condition `Constant`, `ZeroGradient`, `Periodic`, `Reflecting`, or a function that takes a ghost's
///     indices and returns its value.
template <class... Arguments>
void fill_ghosts(const Arguments&... arguments) {
  detail::make_call<detail::FillGhostsCall>(arguments...);
}

}  // namespace blockfold
