#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include <blockfold/core/workspace.hpp>
#include <blockfold/detail/partition/sink.hpp>
#include <blockfold/detail/partition/spans.hpp>
#include <blockfold/detail/support/contraction.hpp>
#include <blockfold/detail/team/box_fold.hpp>
#include <blockfold/detail/team/launch.hpp>

namespace blockfold::detail::team {

/// For a partition by keys. Each team takes one run of cells, and has a state for every output. Its threads
/// load a batch of cells together, and each then adds those whose outputs it owns. So any reducer works with
/// no atomics, and gets its cells in order.
template <class Execution, Traversal Order, class F, class Fusion, class Partition>
struct ScatterKernel {
  using Member = typename Kokkos::TeamPolicy<Execution>::member_type;
  using State = typename Fusion::state_type;
  using T = typename F::value_type;
  static constexpr bool on_host = runs_on_host<Execution>;
  static constexpr unsigned least_resident = 1;
  static constexpr int batch = sizeof(T) <= 16 ? 4 : 1;

  struct Loaded {
    T value;
    PositionIn<F> position;
    int output;
  };

  F field;
  Fusion fused;
  Partition partition;
  /// Whether a team's states fit in its scratch.
  bool near;
  int scratch_level = 0;
  State* tables = nullptr;

  std::size_t scratch_bytes(int team_size) const {
    return scratch_for<Loaded>(team_size * batch) + scratch_for<int>(team_size * batch) +
           scratch_for<State>(near ? partition.count : 0);
  }

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int thread = team.team_rank();
    const int threads = team.team_size();
    auto* const loaded = take_scratch<Loaded>(team.team_scratch(scratch_level), threads * batch);
    int* const owners = take_scratch<int>(team.team_scratch(scratch_level), threads * batch);
    State* const table = tables + partition.outputs() * team.league_rank();
    State* const states =
        near ? take_scratch<State>(team.team_scratch(scratch_level), partition.count) : table;
    for (std::int64_t output = thread; output < partition.count; output += threads)
      states[output] = fused.identity();

    const std::int64_t cells = domain_of(field).size();
    spans_between<on_host, Order>(
        domain_of(field), share_begin(cells, team.league_size(), team.league_rank()),
        share_begin(cells, team.league_size(), team.league_rank() + 1),
        [&](BoxOf<typename F::domain_type> box, std::int64_t place, std::int64_t count) {
          const Stride stride(box, threads);
          auto cell = cell_at(box, place + (thread < count ? thread : 0));
          for (; count > 0; count -= threads * batch) {
            const auto size = static_cast<int>(Kokkos::min<std::int64_t>(count, threads * batch));
            for (int index = thread; index < size; index += threads) {
              owners[index] = load(arrange<Order>(cell), loaded[index], threads);
              if (index + threads < count) stride.advance(box, cell);
            }
            team.team_barrier();
            for (int index = 0; index < size; ++index) {
              if (owners[index] == thread)
                fused.add(states[loaded[index].output], loaded[index].value, loaded[index].position);
            }
            team.team_barrier();
          }
        });
    for (std::int64_t output = thread; near && output < partition.count; output += threads)
      table[output] = states[output];
  }

 private:
  /// Returns the thread that owns the cell's output, or -1.
  template <class Cell>
  BLOCKFOLD_NO_CONTRACTION KOKKOS_FUNCTION int load(const Cell& cell, Loaded& loaded, int threads) const {
    T value{};
    const bool kept = field.template load<on_host>(cell, value);
    const int output = partition.template output_of<on_host>(cell);
    loaded = {value, position_in<Order, false>(field, cell, 0), output};
    // On a device the size is a power of two, which needs no division.
    const int owner = (threads & (threads - 1)) == 0 ? output & (threads - 1) : output % threads;
    return kept && output >= 0 ? owner : -1;
  }
};

/// Queues that kernel, and one that merges the teams' states. There is at least one output.
template <Traversal Order, class Execution, class F, class Fusion, class Partition, class Sink>
void scatter(const std::string& label, const Teams<Execution>& on, Arenas& arenas, const F& field,
             const Fusion& fused, const Partition& partition, const Sink& sink) {
  using State = typename Fusion::state_type;
  constexpr std::int64_t most_bytes = 256 << 20;
  const std::int64_t outputs = partition.outputs();
  const auto table_bytes = static_cast<std::int64_t>(outputs * sizeof(State));
  ScatterKernel<Execution, Order, F, Fusion, Partition> kernel{
      field, fused, partition, table_bytes <= std::int64_t{fast_scratch_bytes / 2}};
  // Every thread looks at every cell of a batch, so small teams are best.
  const Grid grid = fit_grid(on, kernel, least_team_size);
  const std::int64_t least_share = std::max<std::int64_t>(outputs, grid.team_size * kernel.batch);
  const auto teams = static_cast<int>(std::clamp<std::int64_t>(
      std::min(domain_of(field).size() / least_share, most_bytes / table_bytes), 1, grid.resident));
  kernel.tables = arenas.scratch<Execution>().template reserve<State>(on.execution, outputs * teams);
  launch(label, on.execution, kernel, teams, grid.team_size);
  MergeTables<Fusion, Sink, typename F::domain_type>{fused,         sink,    domain_of(field),
                                                     kernel.tables, outputs, teams}
      .launch(label, on.execution);
}

}  // namespace blockfold::detail::team
