#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <shared_mutex>
#include <type_traits>
#include <utility>

#include <blockfold/detail/partition/sink.hpp>
#include <blockfold/detail/ranks/state_table.hpp>
#include <blockfold/detail/reducer/exact/total.hpp>
#include <blockfold/detail/reducer/portable.hpp>

// From an engine's states to a `StateTable` of portable ones.

namespace blockfold::detail {

template <class Leaf>
using IsExactTotal = std::bool_constant<is_exact_total<Leaf>>;

template <class Reducer>
concept HasExactTotals = any_leaf<IsExactTotal, Reducer>();

/// Declares the parts of `state`, which lies within the state at `whole`.
template <class Reducer>
void add_parts(StateTable& table, const Reducer& reducer, const typename Reducer::state_type& state,
               const void* whole) {
  using State = typename Reducer::state_type;
  [[maybe_unused]] const std::size_t offset =
      reinterpret_cast<const std::byte*>(&state) - static_cast<const std::byte*>(whole);
  if constexpr (!HasExactTotals<Reducer>) {
    table.add_part(offset, sizeof state, merge_bytes<Reducer>, &reducer);
  } else if constexpr (IsProjected<Reducer>) {
    add_parts(table, reducer.inner(), state, whole);
  } else if constexpr (IsReplicated<Reducer>) {
    for (std::size_t index = 0; index < Reducer::count; ++index)
      add_parts(table, reducer.element, state[index], whole);
  } else if constexpr (IsFused<Reducer>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (add_parts(table, item<I>(reducer.parts), item<I>(state), whole), ...);
    }(typename Reducer::places{});
  } else {
    static_assert(State::size <= PackedTotals::most_digits &&
                  offsetof(State, special) == sizeof state.digits &&
                  sizeof state == sizeof state.digits + 2 * sizeof(unsigned));
    table.add_total(offset, State::size);
  }
}

/// It refers to the reducer.
template <class Merging>
StateTable state_table(const Merging& merging, std::size_t rows) {
  const auto state = merging.identity();
  StateTable table(rows, sizeof state);
  add_parts(table, merging, state, &state);
  return table;
}

/// Calls `take` with a state as a portable one. `owner` is as for `store_portable`.
template <class Fusion, class Domain, class Take>
void as_portable([[maybe_unused]] const Fusion& fused, const typename Fusion::state_type& state,
                 [[maybe_unused]] const Domain& domain, [[maybe_unused]] int owner, const Take& take) {
  using Merged = typename Portable<Fusion, Domain>::state_type;
  if constexpr (std::is_same_v<Merged, typename Fusion::state_type>) {
    take(state);
  } else {
    Merged merged{};
    store_portable(fused, state, domain, owner, merged);
    take(merged);
  }
}

/// A sink for the host engine that puts each state straight into a table, so that whole exact states are
/// never kept for all the outputs.
struct TableSink {
  StateTable* table;
  /// Is held alone only while the table changes its digits.
  std::shared_mutex* mutex;
  int owner;
  /// It has no memory, and its strides count rows.
  Destination<std::byte> rows;

  TableSink numbered(Traversal order) const { return {table, mutex, owner, rows.numbered(order)}; }

  template <class Fusion, class Domain>
  [[gnu::noinline]] void operator()(const Fusion& fused, std::int64_t output,
                                    const typename Fusion::state_type& state, const Domain& domain) const {
    const auto row = static_cast<std::size_t>(rows.offset_of(output));
    as_portable(fused, state, domain, owner, [&](const auto& merged) {
      if (const std::shared_lock lock(*mutex); table->try_put(row, &merged)) return;
      const std::scoped_lock lock(*mutex);
      table->put(row, 1, &merged);
    });
  }

  template <class Fusion, class Domain, class StateAt>
  [[gnu::always_inline]] void take_all(const Fusion& fused, std::int64_t first, std::int64_t count,
                                       const Domain& domain, const StateAt& state_at) const {
    for (std::int64_t index = 0; index < count; ++index)
      (*this)(fused, first + index, state_at(index), domain);
  }
};

}  // namespace blockfold::detail
