#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <blockfold/detail/call/lease.hpp>
#include <blockfold/detail/mesh/exchange_plan.hpp>
#include <blockfold/detail/support/launch.hpp>
#include <blockfold/mesh/fill_ghosts.hpp>

namespace blockfold {
namespace detail {

enum class CopyEnd : std::uint8_t { both, sender, receiver };

template <CopyEnd End, int Rank, class Array>
struct CopyGhost {
  Array array;
  Mirrored<CopyEntry<Rank>> entries;
  Mirrored<Piece<Rank>> places{};
  typename Array::value_type* buffer = nullptr;

  template <class... Indices>
  KOKKOS_FUNCTION void operator()(int copy, Indices... indices) const {
    const CopyEntry<Rank>& entry = entries[copy];
    if constexpr (End == CopyEnd::both) {
      array(entry.to, indices...) = source(entry, indices...);
    } else if constexpr (End == CopyEnd::sender) {
      slot(copy, indices...) = source(entry, indices...);
    } else {
      array(entry.to, indices...) = slot(copy, indices...);
    }
  }

 private:
  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION auto& source(const CopyEntry<Rank>& entry, Indices... indices) const {
    Coordinates<Rank + 1> cell(entry.from, indices...);
    for (int axis = 0; axis < Rank; ++axis) cell[axis + 1] += entry.shift[axis];
    return array(cell);
  }

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION auto& slot(int copy, Indices... indices) const {
    return buffer[places[copy].first + position_of(places[copy].box, Coordinates<Rank>(indices...))];
  }
};

struct ExchangeGhostsCall {
  static constexpr const char* name = "exchange_ghosts";

  template <PlainInstance Instance, class T, int Rank, class MemorySpace, bool Strided>
    requires(!std::is_const_v<T>)
  static void run(const CallOptions<Instance>& options,
                  const MeshArray<T, Rank, MemorySpace, Strided>& array) {
    using Array = MeshArray<T, Rank, MemorySpace, Strided>;
    const auto execution = instance_or<typename Array::execution_space>(options.instance);
    using Execution = std::remove_const_t<decltype(execution)>;
    static_assert(can_access<Execution, MemorySpace>,
                  "blockfold::exchange_ghosts: the instance cannot reach the array's memory");
    if (!data_of(array.mesh())) return;
    // The mesh keeps the plan. Were this a temporary, g++ 15 would warn that the plan may refer to it.
    const auto depths = ghosts_of<Rank>(array);
    const ExchangePlan<Rank>& plan = exchange_plan<Rank>(execution, *data_of(array.mesh()), depths);
    const auto copy_locally = [&] {
      // Consecutive copies need not be in consecutive blocks, so the copy's number is never the fastest
      // index.
      const Traversal order =
          array.memory_order == Traversal::last_fastest ? Traversal::last_fastest : Traversal::second_fastest;
      for_each_cell<Array::layout>(options.label, execution, plan.local.pieces,
                                   CopyGhost<CopyEnd::both, Rank, Array>{array, plan.local.entries}, order);
    };
    const Ranks ranks = array.mesh().ranks();
    if (ranks.size() == 1) return copy_locally();

    // Pinned host memory serves any MPI, whether or not it knows of the GPU.
    const Lease<Execution> lease(execution, options.workspace);
    const std::int64_t sent = plan.sends.copies.pieces.cells;
    T* const buffer =
        lease.arenas().messages.template reserve<T>(execution, sent + plan.receives.copies.pieces.cells);
    for_each_cell(
        options.label, execution, plan.sends.copies.pieces,
        CopyGhost<CopyEnd::sender, Rank, Array>{array, plan.sends.copies.entries, plan.sends.places, buffer});
    fence(execution, "blockfold::exchange_ghosts");
    copy_locally();
    Signature signature;
    signature.sign(sizeof(T));
    for (int axis = 0; axis < Rank; ++axis)
      signature.sign(2 * array.ghosts(axis) + array.mesh().is_staggered(axis));
    transport_of(ranks)->exchange(messages(plan.sends, buffer), messages(plan.receives, buffer + sent),
                                  signature);
    for_each_cell(options.label, execution, plan.receives.copies.pieces,
                  CopyGhost<CopyEnd::receiver, Rank, Array>{array, plan.receives.copies.entries,
                                                            plan.receives.places, buffer + sent});
  }

  template <class Instance, bool Across, class... Others>
  static void run(const CallOptions<Instance, Across>& /*options*/, const Others&... /*others*/) {
    static_assert(sizeof(Instance) == 0, "blockfold::exchange_ghosts: expected a writable MeshArray");
  }

 private:
  template <int Rank, class T>
  static std::vector<Transport::Message> messages(const MessageList<Rank>& list, T* buffer) {
    std::vector<Transport::Message> result;
    for (const auto& peer : list.peers) {
      result.push_back({peer.rank, std::as_writable_bytes(std::span(buffer, peer.cells))});
      buffer += peer.cells;
    }
    return result;
  }
};

}  // namespace detail

/// Sets every ghost that lies inside another block of its own level, also across periodic ends:
/// `exchange_ghosts([label], [instance], [workspace], array)`. It is collective over the mesh's ranks, and
/// fences its instance only if there are several.
///
/// @param arguments An optional label, execution space instance and `Workspace`, as for `reduce`, and then
///     the `MeshArray`.
template <class... Arguments>
void exchange_ghosts(Arguments&&... arguments) {
  detail::make_call<detail::ExchangeGhostsCall>(arguments...);
}

}  // namespace blockfold
