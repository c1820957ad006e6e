#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include <blockfold/core/workspace.hpp>
#include <blockfold/detail/partition/spans.hpp>
#include <blockfold/detail/support/contraction.hpp>
#include <blockfold/detail/team/box_fold.hpp>
#include <blockfold/detail/team/launch.hpp>

namespace blockfold::detail::team {

/// For a partition that can list each output's cells. A team takes a panel of outputs at a time, and gives
/// each some lanes. If the panels are few, several teams share one, and the last of them to finish merges
/// their states.
template <class Execution, Traversal Order, class F, class Fusion, class Partition, class Sink>
struct GatherKernel {
  using Member = typename Kokkos::TeamPolicy<Execution>::member_type;
  using State = typename Fusion::state_type;
  using Fold = ThreadFold<Fusion>;
  using Part = typename Fold::Part;
  static constexpr bool on_host = runs_on_host<Execution>;
  static constexpr unsigned least_resident = 1;

  F field;
  Fusion fused;
  Partition partition;
  Sink sink;
  /// How many threads an output has work for.
  std::int64_t useful;
  /// Whether neighbouring threads take neighbouring outputs, because their cells are neighbours too.
  bool across;
  int scratch_level = 0;
  int lanes = 1;
  int shares = 1;
  typename Fold::Record* records = nullptr;
  unsigned* finished_teams = nullptr;

  int lanes_for(int team_size) const {
    constexpr std::int64_t coalesced = 32;
    const std::int64_t most = across ? team_size / std::min(partition.outputs(), coalesced) : team_size;
    return static_cast<int>(std::max<std::int64_t>(std::min(useful, most), 1));
  }

  std::size_t scratch_bytes(int team_size) const {
    return scratch_for<Part>(team_size) + scratch_for<State>(team_size / lanes_for(team_size));
  }

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int width = team.team_size() / lanes;
    auto* slots = take_scratch<Part>(team.team_scratch(scratch_level), team.team_size());
    auto* const states = take_scratch<State>(team.team_scratch(scratch_level), width);
    const bool idle = team.team_rank() >= width * lanes;
    const int slot = idle ? 0 : across ? team.team_rank() % width : team.team_rank() / lanes;
    const int own_lane = across ? team.team_rank() / width : team.team_rank() % lanes;
    State& shared = states[slot];
    slots += slot * lanes;

    const std::int64_t items = divide_up(partition.outputs(), width) * shares;
    for (std::int64_t item = team.league_rank(); item < items; item += team.league_size()) {
      const std::int64_t panel = item / shares;
      const auto share = static_cast<int>(item % shares);
      const std::int64_t output = panel * width + slot;
      const int lane = idle || output >= partition.outputs() ? -1 : own_lane;
      reset(team, lane, shared);
      merge_lanes(team, fused, lane, lanes, slots, shared, fold_cells(output, share, lane, shared));
      if (shares > 1) {
        if (lane == 0) Fold::publish(records[output * shares + share], shared, slots[0]);
        if (!arrives_last(team, finished_teams + panel, shares)) continue;
        reset(team, lane, shared);
        merge_lanes(
            team, fused, lane, lanes, slots, shared,
            absorb_teams(fused, lane, lanes, shared, records + (lane < 0 ? 0 : output * shares), shares));
      }
      if (lane != 0) continue;
      Fold::settle(shared, slots[0]);
      sink(fused, output, shared, domain_of(field));
    }
  }

 private:
  KOKKOS_FUNCTION void reset(const Member& team, int lane, State& shared) const {
    if (lane == 0) shared = fused.identity();
    if (lanes > 1) team.team_barrier();
  }

  /// GCC does not flatten through a lambda that is defined in a function with this mark, so it goes inside.
  template <class CellFold, class Span>
  BLOCKFOLD_NO_CONTRACTION KOKKOS_FUNCTION static void take(CellFold& fold, const Span& box,
                                                            std::int64_t first, std::int64_t end) {
    fold.take(box, first, end);
  }

  KOKKOS_FUNCTION Part fold_cells(std::int64_t output, int share, int lane, State& shared) const {
    Part part = Fold::start(fused);
    if (lane < 0) return part;
    const auto& domain = domain_of(field);
    const std::int64_t cells = count_cells<on_host, Order>(partition, domain, output, output + 1);
    BoxFold<on_host, Order, false, F, Fusion> fold{
        field, fused, part, shared, Turns::of<Fusion::commutative>(cells, shares, share, lanes, lane)};
    std::int64_t before = 0;
    partition.template spans<on_host, Order>(
        domain, output, output + 1,
        [&](BoxOf<typename F::domain_type> box, std::int64_t place, std::int64_t count) {
          take(fold, box, before - place, before + count);
          before += count;
        });
    return part;
  }
};

/// Queues one kernel. There is at least one output.
template <Traversal Order, class Execution, class F, class Fusion, class Partition, class Sink>
void gather(const std::string& label, const Teams<Execution>& on, Arenas& arenas, const F& field,
            const Fusion& fused, const Partition& partition, const Sink& sink) {
  constexpr int cells_a_thread = sizeof(typename F::value_type) <= 16 ? 8 : 2;
  GatherKernel<Execution, Order, F, Fusion, Partition, Sink> kernel{
      field,
      fused,
      partition,
      sink,
      divide_up(partition.usual_cells(domain_of(field).size()), cells_a_thread),
      partition.runs_across()};
  const Grid grid = fit_grid(on, kernel);
  kernel.lanes = kernel.lanes_for(grid.team_size);
  const std::int64_t panels = divide_up(partition.outputs(), grid.team_size / kernel.lanes);

  auto& arena = arenas.scratch<Execution>();
  if (panels <= arena.counter_count)
    kernel.shares = static_cast<int>(
        std::max<std::int64_t>(std::min(grid.resident / panels, kernel.useful / kernel.lanes), 1));
  if (kernel.shares > 1) {
    kernel.records = arena.template reserve<typename ThreadFold<Fusion>::Record>(
        on.execution, partition.outputs() * kernel.shares);
    kernel.finished_teams = arena.counters();
  }
  launch(label, on.execution, kernel,
         static_cast<int>(std::min<std::int64_t>(panels * kernel.shares, grid.resident)), grid.team_size);
}

}  // namespace blockfold::detail::team
