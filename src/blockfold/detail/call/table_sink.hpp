#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <type_traits>
#include <utility>

#include <blockfold/core/workspace.hpp>
#include <blockfold/detail/partition/sink.hpp>
#include <blockfold/detail/ranks/state_table.hpp>
#include <blockfold/detail/reducer/exact/total.hpp>
#include <blockfold/detail/reducer/portable.hpp>
#include <blockfold/detail/support/launch.hpp>

// From an engine's states to a `StateTable` of portable ones.

namespace blockfold::detail {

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

/// The same for the team engine, whose kernels cannot reach the table. They leave a batch of whole states at
/// a time for the host, which calls `put(row, state)` for each. `Sink` is a `GroupSink`.
template <class Execution, class State, class Sink, class Put>
struct StagedSink {
  Sink in_kernel;
  const std::string* label;
  const Execution* execution;
  const Put* put;
  /// As in a `TableSink`.
  Destination<std::byte> rows;
  std::int64_t batch;
  State* states;

  StagedSink(const std::string& name, const Execution& instance, Arenas& arenas, const Sink& sink,
             const host::Shape& shape, std::int64_t outputs, const Put& put_row)
      : in_kernel(sink),
        label(&name),
        execution(&instance),
        put(&put_row),
        rows(Destination<std::byte>::packed(nullptr, shape)),
        batch(std::min(std::max(least_batch, outputs / most_batches + 1), outputs)),
        states(arenas.shared.template reserve<State>(instance, batch)) {
    in_kernel.states = Destination<State>::packed(states, {1, {batch}});
  }

  StagedSink numbered(Traversal order) const {
    StagedSink sink = *this;
    sink.rows = rows.numbered(order);
    return sink;
  }

  template <class Queue>
  void in_batches(std::int64_t first, std::int64_t end, const Queue& queue) const {
    for (Sink sink = in_kernel; first < end; first += batch) {
      const std::int64_t count = std::min(batch, end - first);
      sink.first_state = first;
      queue(sink, first, first + count);
      fence(*execution, *label);
      for (std::int64_t index = 0; index < count; ++index)
        (*put)(static_cast<std::size_t>(rows.offset_of(first + index)), states[index]);
    }
  }

  unsigned read(const unsigned* flag) const {
    unsigned value = 0;
    Kokkos::deep_copy(
        *execution, value,
        Kokkos::View<const unsigned, typename Execution::memory_space, Kokkos::MemoryUnmanaged>(flag));
    fence(*execution, *label);
    return value;
  }

 private:
  static constexpr auto least_batch = static_cast<std::int64_t>((std::size_t{2} << 20U) / sizeof(State) + 1);
  static constexpr std::int64_t most_batches = 32;
};

}  // namespace blockfold::detail
