#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include <blockfold/core/workspace.hpp>
#include <blockfold/detail/domain/traversal.hpp>
#include <blockfold/detail/team/delivery.hpp>
#include <blockfold/detail/team/launch.hpp>
#include <blockfold/detail/team/thread_fold.hpp>

// A large table that all the teams share keeps only a window of each exact total. If some windows miss terms,
// the same memory then holds whole states for one slab of the outputs after another, and each slab that had a
// miss gets another pass over the cells. The host may not wait to learn which those are, so it queues the
// kernels of every slab, and the others' return at once.

namespace blockfold::detail::team {

/// A table whose whole states take no more than this keeps them, and a compact one has at least this room.
inline constexpr std::int64_t whole_table_bytes = 2 << 20;

/// One stretch of memory in its two uses.
template <class Fusion>
struct CompactTable {
  typename ThreadFold<Fusion>::Compact* compacts;
  typename Fusion::state_type* states;
  /// How many whole states fit.
  std::int64_t slab;
  /// A flag for each slab.
  unsigned* missed;
};

template <class Fusion>
struct ClearCompactTable {
  Fusion fused;
  CompactTable<Fusion> table;
  bool whole;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    if (whole) {
      table.states[index] = fused.identity();
    } else {
      ThreadFold<Fusion>::clear(fused, table.compacts[index]);
      if (index % table.slab == 0) table.missed[index / table.slab] = 0;
    }
  }
};

/// Gives the sink the outputs from `first` on. It leaves whole states clear for the next slab.
template <class Fusion, class Domain, class Sink>
struct FinishCompactTable {
  using Fold = ThreadFold<Fusion>;

  Fusion fused;
  Domain domain;
  Sink sink;
  CompactTable<Fusion> table;
  bool whole;
  std::int64_t first;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    const std::int64_t output = first + index;
    unsigned* const missed = table.missed + output / table.slab;
    if (whole && *missed == 0) return;
    typename Fold::State state = fused.identity();
    if (whole) {
      fused.merge(state, table.states[output % table.slab]);
      table.states[output % table.slab] = fused.identity();
    } else if (!Fold::expand(fused, state, table.compacts[output])) {
      Kokkos::atomic_store(missed, 1U);
    }
    sink(fused, output, state, domain);
  }
};

/// Queues all the kernels, with `kernel` for each pass over the cells.
template <class Execution, class Kernel, class Sink>
void scatter_compactly(const std::string& label, const Execution& execution, Arenas& arenas, Kernel kernel,
                       int teams, int team_size, const Sink& sink) {
  using Fusion = decltype(kernel.fused);
  using State = typename Fusion::state_type;
  using Compact = typename ThreadFold<Fusion>::Compact;
  static_assert(alignof(Compact) <= alignof(State));
  const std::int64_t outputs = kernel.partition.outputs();
  const auto bytes = std::max(outputs * std::int64_t{sizeof(Compact)}, whole_table_bytes);
  const std::int64_t slab = std::min<std::int64_t>(divide_up(bytes, sizeof(State)), outputs);
  const std::int64_t flag_bytes = divide_up(outputs, slab) * std::int64_t{sizeof(unsigned)};
  auto* const states = arenas.scratch<Execution>().template reserve<State>(
      execution, slab + divide_up(flag_bytes, sizeof(State)));
  const CompactTable<Fusion> table{reinterpret_cast<Compact*>(states), states, slab,
                                   reinterpret_cast<unsigned*>(states + slab)};

  const auto finish = [&](bool whole, std::int64_t first, std::int64_t end) {
    using Finish = FinishCompactTable<Fusion, typename Kernel::Domain, decltype(in_kernel(sink))>;
    in_batches(sink, first, end, [&](const auto& batch_sink, std::int64_t from, std::int64_t to) {
      parallel_range(label, execution, to - from,
                     Finish{kernel.fused, domain_of(kernel.field), batch_sink, table, whole, from});
    });
  };

  parallel_range(label, execution, outputs, ClearCompactTable<Fusion>{kernel.fused, table, false});
  kernel.compacts = table.compacts;
  launch(label, execution, kernel, teams, team_size);
  finish(false, 0, outputs);

  parallel_range(label, execution, slab, ClearCompactTable<Fusion>{kernel.fused, table, true});
  kernel.compacts = nullptr;
  kernel.states = table.states;
  for (std::int64_t first = 0; first < outputs; first += slab) {
    const std::int64_t end = std::min(first + slab, outputs);
    kernel.slab = {static_cast<int>(first), static_cast<int>(end - first), table.missed + first / slab};
    if (!may_be_set(sink, kernel.slab.wanted)) continue;
    launch(label, execution, kernel, teams, team_size);
    finish(true, first, end);
  }
}

}  // namespace blockfold::detail::team
