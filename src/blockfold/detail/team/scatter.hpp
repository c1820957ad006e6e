#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>

#include <blockfold/core/workspace.hpp>
#include <blockfold/detail/partition/spans.hpp>
#include <blockfold/detail/support/contraction.hpp>
#include <blockfold/detail/team/box_fold.hpp>
#include <blockfold/detail/team/gather.hpp>
#include <blockfold/detail/team/launch.hpp>
#include <blockfold/detail/team/tables.hpp>

// For a partition by keys. One kernel adds the cells to tables, and a gather then merges those.

namespace blockfold::detail::team {

/// The tables in global memory, one after another. They are the source of the gather.
template <class Fusion, class Domain>
struct Tables {
  using Fold = ThreadFold<Fusion>;
  using State = typename Fold::State;
  using Part = typename Fold::Part;
  template <class>
  static constexpr bool light = false;

  Domain cells;
  std::int64_t outputs;
  int part_tables = 0;
  int state_tables = 0;
  Part* parts = nullptr;
  State* states = nullptr;

  KOKKOS_FUNCTION const Domain& domain() const { return cells; }

  KOKKOS_FUNCTION void fold(const Fusion& fused, Part& part, State& shared, std::int64_t output, int worker,
                            int workers) const {
    for (int table = worker; table < part_tables; table += workers)
      Fold::merge(fused, part, shared, parts[table * outputs + output]);
    for (int table = worker; table < state_tables; table += workers)
      Fold::join(fused, part, shared, states[table * outputs + output]);
  }
};

template <class Fusion>
struct ClearTables {
  Fusion fused;
  typename Fusion::state_type* states;
  std::int64_t state_count;
  typename ThreadFold<Fusion>::Part* parts;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    if (index < state_count) {
      states[index] = fused.identity();
    } else {
      parts[index - state_count] = ThreadFold<Fusion>::start(fused);
    }
  }
};

/// Each team takes one stretch of the cells, and its threads take turns along it.
template <class Execution, Traversal Order, class F, class Fusion, class Partition>
struct ScatterKernel {
  static_assert(Fusion::commutative);
  using Member = typename Kokkos::TeamPolicy<Execution>::member_type;
  using Fold = ThreadFold<Fusion>;
  using T = typename F::value_type;
  static constexpr bool on_host = runs_on_host<Execution>;
  static constexpr unsigned least_resident = 1;
  /// The keys take registers too.
  static constexpr int batch =
      std::min(batch_of<on_host, T, Fusion>, sizeof(typename Partition::Values) <= sizeof(double) ? 8 : 4);
  using Batch = KeyedBatch<T, PositionIn<F>, batch>;

  F field;
  Fusion fused;
  Partition partition;
  /// How many copies of the table fit in fast scratch.
  int fitting;
  int scratch_level = 0;
  int copies = 0;
  int state_tables = 0;
  typename Fold::Part* parts = nullptr;
  typename Fold::State* states = nullptr;

  /// 0 if too few fit, so that the threads would mostly wait for their turns.
  int copies_for(int team_size) const {
    constexpr int most_turns = 32;
    const auto count = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(fitting, team_size))));
    return scratch_level == 0 && count * most_turns >= team_size ? count : 0;
  }

  /// Whether each team has a table of parts in global memory.
  KOKKOS_FUNCTION bool has_parts() const { return copies > 0 || !Fold::atomic; }

  std::size_t scratch_bytes(int team_size) const {
    return copies_for(team_size) > 0
               ? CopiedTable<Member, Fusion>::scratch_bytes(partition.count, copies_for(team_size))
               : SingleTable<Member, Fusion>::scratch_bytes(team_size);
  }

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const std::int64_t thread = std::int64_t{team.league_rank()} * team.team_size() + team.team_rank();
    const Outlets<Fusion> outlets{
        partition.count, parts + (has_parts() ? team.league_rank() * partition.outputs() : 0),
        states + (state_tables > 0 ? thread % state_tables * partition.outputs() : 0)};
    if (copies > 0) {
      sweep(team, CopiedTable<Member, Fusion>(team, fused, outlets, copies));
    } else {
      sweep(team, SingleTable<Member, Fusion>(team, fused, outlets, scratch_level));
    }
  }

 private:
  template <class Table>
  KOKKOS_FORCEINLINE_FUNCTION void sweep(const Member& team, Table table) const {
    const int threads = team.team_size();
    const Turns own =
        Turns::of<true>(domain_of(field).size(), team.league_size(), team.league_rank(), threads, 0);
    spans_between<on_host, Order>(
        domain_of(field), own.place, own.end,
        [&](BoxOf<typename F::domain_type> box, std::int64_t place, std::int64_t count) {
          for (const std::int64_t end = place + count; place < end;) {
            const auto span = walkable(box, place, end - place);
            Walk walk(span.box, span.place + team.team_rank(), threads);
            for (std::int64_t left = span.count; left > 0; left -= batch * threads) {
              const auto places = static_cast<int>(Kokkos::min<std::int64_t>(left, batch * threads));
              take(table, walk, places - team.team_rank(), threads);
            }
            place += span.count;
          }
        });
    table.finish();
  }

  /// Takes one batch, which ends after `left` places if that is sooner.
  template <class Table, class Cells>
  BLOCKFOLD_NO_CONTRACTION KOKKOS_FUNCTION void take(Table& table, Cells& walk, int left, int step) const {
    table.add(left > (batch - 1) * step ? load<true>(walk, left, step) : load<false>(walk, left, step));
  }

  template <bool Full, class Cells>
  KOKKOS_FORCEINLINE_FUNCTION Batch load(Cells& walk, int left, int step) const {
    Batch cells{};
    typename Partition::Values keys[batch] = {};
    bool kept[batch] = {};
    for (int index = 0; index < batch; ++index, walk.advance()) {
      if (!Full && index * step >= left) continue;
      const auto cell = arrange<Order>(walk.cell());
      kept[index] = field.template load<on_host>(cell, cells.values[index]);
      kept[index] &= partition.template load<on_host>(cell, keys[index]);
      cells.positions[index] = position_in<Order, false>(field, cell, 0);
    }
    for (int index = 0; index < batch; ++index)
      cells.outputs[index] = kept[index] ? partition.output_of(keys[index]) : -1;
    return cells;
  }
};

/// Queues the kernels. There is at least one output.
template <Traversal Order, class Execution, class F, class Fusion, class Partition, class Sink>
void scatter(const std::string& label, const Teams<Execution>& on, Arenas& arenas, const F& field,
             const Fusion& fused, const Partition& partition, const Sink& sink) {
  using Fold = ThreadFold<Fusion>;
  using State = typename Fold::State;
  using Part = typename Fold::Part;
  const std::int64_t cells = domain_of(field).size();
  const std::int64_t outputs = partition.outputs();
  const auto part_bytes = static_cast<std::int64_t>(outputs * sizeof(Part));
  const auto state_bytes = static_cast<std::int64_t>(outputs * sizeof(State));

  // A team's threads take turns at its tables, so several small teams on a multiprocessor add more cells at
  // once than one large team. With this much scratch and these threads, about a quarter of the threads that a
  // device could hold are resident.
  constexpr int team_size = 128;
  constexpr int threads_per_resident = 4;
  const std::size_t room = std::min(Kokkos::TeamPolicy<Execution>::scratch_size_max(0), 40 << 10);
  ScatterKernel<Execution, Order, F, Fusion, Partition> kernel{
      field, fused, partition, static_cast<int>((room - alignof(Part)) / part_bytes)};
  const Grid grid = fit_grid(on, kernel, team_size, room);
  kernel.copies = kernel.copies_for(grid.team_size);

  std::int64_t teams = cells / (grid.team_size * kernel.batch);
  if (kernel.copies > 0) {
    // A copy costs as much to clear and merge as a cell for each of its entries.
    teams = std::min(teams, cells / (outputs * kernel.copies));
  } else if (kernel.has_parts()) {
    // The whole device clears and merges about a thousand entries while one team adds a cell. This many teams
    // make the two take equally long.
    constexpr std::int64_t most_part_bytes = 256 << 20;
    const auto balanced =
        static_cast<std::int64_t>(std::sqrt(1e3 * static_cast<double>(cells) / static_cast<double>(outputs)));
    teams = std::min({teams, balanced, most_part_bytes / part_bytes});
  }
  const bool fills_device = !runs_on_host<Execution> && on.limits.teams == 0;
  teams =
      std::clamp<std::int64_t>(teams, 1, divide_up(grid.resident, fills_device ? threads_per_resident : 1));

  Tables<Fusion, typename F::domain_type> tables{domain_of(field), outputs};
  if (kernel.has_parts()) tables.part_tables = static_cast<int>(teams);
  if (Fold::spills || !kernel.has_parts()) {
    // More of them mean fewer atomics on one address. They take at most a byte a cell.
    constexpr std::int64_t most_state_bytes = 16 << 20;
    tables.state_tables = static_cast<int>(
        std::clamp<std::int64_t>(std::min(cells, most_state_bytes) / state_bytes, 1, teams * grid.team_size));
  }
  const std::int64_t states = tables.state_tables * outputs;
  static_assert(alignof(Part) <= alignof(State));
  tables.states = arenas.scratch<Execution>().template reserve<State>(
      on.execution, states + divide_up(tables.part_tables * part_bytes, sizeof(State)));
  tables.parts = reinterpret_cast<Part*>(tables.states + states);
  kernel.state_tables = tables.state_tables;
  kernel.states = tables.states;
  kernel.parts = tables.parts;

  // A team that has copies writes the whole of its table at the end.
  if (const std::int64_t entries = states + (kernel.copies > 0 ? 0 : tables.part_tables * outputs);
      entries > 0)
    parallel_range(label, on.execution, entries,
                   ClearTables<Fusion>{fused, tables.states, states, tables.parts});
  launch(label, on.execution, kernel, static_cast<int>(teams), grid.team_size);
  constexpr std::int64_t many_outputs = 1024;
  gather(label, on, arenas, fused, tables,
         {outputs, tables.part_tables + tables.state_tables, outputs >= many_outputs, false}, sink);
}

}  // namespace blockfold::detail::team
