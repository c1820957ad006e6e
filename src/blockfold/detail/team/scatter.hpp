#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>

#include <blockfold/core/workspace.hpp>
#include <blockfold/detail/team/compact_table.hpp>
#include <blockfold/detail/team/gather.hpp>
#include <blockfold/detail/team/launch.hpp>
#include <blockfold/detail/team/scatter_kernel.hpp>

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

/// How many teams add the cells to tables.
template <class Execution, class Kernel>
int scattering_teams(const Teams<Execution>& on, const Kernel& kernel, const Grid& grid) {
  const std::int64_t cells = domain_of(kernel.field).size();
  const std::int64_t outputs = kernel.partition.outputs();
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
    teams = std::min({teams, balanced, most_part_bytes / (outputs * std::int64_t{sizeof *kernel.parts})});
  }
  // With a scatter's scratch and size of team, about a quarter of the threads that a device could hold are
  // resident.
  constexpr int threads_per_resident = 4;
  const bool fills_device = !runs_on_host<Execution> && on.limits.teams == 0;
  return static_cast<int>(
      std::clamp<std::int64_t>(teams, 1, divide_up(grid.resident, fills_device ? threads_per_resident : 1)));
}

/// Sizes the tables that a kernel's teams need, and reserves their memory.
template <class Execution, class Kernel>
auto reserve_tables(const Execution& execution, Arenas& arenas, const Kernel& kernel, int teams,
                    int team_size) {
  using Fold = typename Kernel::Fold;
  using State = typename Fold::State;
  using Part = typename Fold::Part;
  const std::int64_t outputs = kernel.partition.outputs();
  Tables<decltype(kernel.fused), typename Kernel::Domain> tables{domain_of(kernel.field), outputs};
  if (kernel.has_parts()) tables.part_tables = teams;
  if (Fold::spills || !kernel.has_parts()) {
    // More tables of states mean fewer atomics on one address. They take at most a byte for each cell.
    constexpr std::int64_t most_state_bytes = 16 << 20;
    const auto bytes = std::min<std::int64_t>(tables.cells.size(), most_state_bytes);
    tables.state_tables = static_cast<int>(std::clamp<std::int64_t>(
        bytes / (outputs * std::int64_t{sizeof(State)}), 1, std::int64_t{teams} * team_size));
  }
  const std::int64_t states = tables.state_tables * outputs;
  const std::int64_t part_bytes = tables.part_tables * outputs * std::int64_t{sizeof(Part)};
  static_assert(alignof(Part) <= alignof(State));
  tables.states = arenas.scratch<Execution>().template reserve<State>(
      execution, states + divide_up(part_bytes, sizeof(State)));
  tables.parts = reinterpret_cast<Part*>(tables.states + states);
  return tables;
}

/// Queues the kernels. There is at least one output.
template <Traversal Order, class Execution, class F, class Fusion, class Partition, class Sink>
void scatter(const std::string& label, const Teams<Execution>& on, Arenas& arenas, const F& field,
             const Fusion& fused, const Partition& partition, const Sink& sink) {
  using Kernel = ScatterKernel<Execution, Order, F, Fusion, Partition>;
  using Part = typename ThreadFold<Fusion>::Part;
  const std::int64_t outputs = partition.outputs();

  // A team's threads take turns at its tables, so several small teams on a multiprocessor add more cells at
  // once than one large team.
  constexpr int team_size = 128;
  const std::size_t room = std::min(Kokkos::TeamPolicy<Execution>::scratch_size_max(0), 40 << 10);
  const auto fitting = static_cast<int>((room - alignof(Part)) / (outputs * sizeof(Part)));
  Kernel kernel{field, fused, partition, fitting, {0, partition.count, nullptr}};
  const Grid grid = fit_grid(on, kernel, team_size, room);
  kernel.copies = kernel.copies_for(grid.team_size);
  const int teams = scattering_teams(on, kernel, grid);
  if constexpr (Kernel::may_be_compact) {
    if (kernel.copies == 0 && outputs * std::int64_t{sizeof(typename Fusion::state_type)} > whole_table_bytes)
      return scatter_compactly(label, on.execution, arenas, kernel, teams, grid.team_size, sink);
  }

  const auto tables = reserve_tables(on.execution, arenas, kernel, teams, grid.team_size);
  kernel.state_tables = tables.state_tables;
  kernel.states = tables.states;
  kernel.parts = tables.parts;
  const std::int64_t states = tables.state_tables * outputs;
  // A team that has copies writes the whole of its table at the end.
  if (const std::int64_t entries = states + (kernel.copies > 0 ? 0 : tables.part_tables * outputs);
      entries > 0)
    parallel_range(label, on.execution, entries,
                   ClearTables<Fusion>{fused, tables.states, states, tables.parts});
  launch(label, on.execution, kernel, teams, grid.team_size);
  constexpr std::int64_t many_outputs = 1024;
  gather(label, on, arenas, fused, tables,
         {outputs, tables.part_tables + tables.state_tables, outputs >= many_outputs, false}, sink);
}

}  // namespace blockfold::detail::team
