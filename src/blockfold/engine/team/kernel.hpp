#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

#include <blockfold/core/spaces.hpp>
#include <blockfold/core/traversal.hpp>
#include <blockfold/engine/team/stride.hpp>

namespace blockfold::detail::team {

/// Each team folds one run of cells and publishes its state. The last to finish merges those in order, and
/// gives the result to `sink`. Nothing depends on which team that is, so a launch of the same shape gives the
/// same bits.
template <class Execution, Traversal Order, class F, class Reducer, class Sink>
struct Kernel {
  using Member = typename Kokkos::TeamPolicy<Execution>::member_type;
  using State = typename Reducer::state_type;
  using T = typename F::value_type;

  /// How many loads a thread issues before it uses the first.
  static constexpr int batch = sizeof(T) <= 16 ? 4 : 1;

  F field;
  Reducer reducer;
  Sink sink;
  std::int64_t cells;
  int scratch_level = 0;
  State* team_states = nullptr;
  unsigned* finished_teams = nullptr;

  static constexpr std::size_t scratch_bytes(int team_size) {
    return team_size * sizeof(State) + alignof(State);
  }

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    auto* const slots = static_cast<State*>(
        team.team_scratch(scratch_level).get_shmem_aligned(team.team_size() * sizeof(State), alignof(State)));
    const int teams = team.league_size();
    merge_threads(team, slots, fold_cells(team));

    if (teams > 1) {
      if (!publish(team, slots[0])) return;
      State state = reducer.identity();
      const std::int64_t end = share_begin(teams, team.team_size(), team.team_rank() + 1);
      for (std::int64_t other = share_begin(teams, team.team_size(), team.team_rank()); other < end;
           ++other) {
        reducer.merge(state, team_states[other]);
      }
      merge_threads(team, slots, state);
    }
    if (team.team_rank() == 0) sink(reducer, slots[0], field.box());
  }

 private:
  /// Threads take turns along the team's run, which coalesces their loads. If order matters each takes one
  /// piece.
  KOKKOS_FUNCTION State fold_cells(const Member& team) const {
    const int threads = team.team_size();
    const std::int64_t rounds = divide_up(cells, threads);
    const std::int64_t first_round = share_begin(rounds, team.league_size(), team.league_rank());
    std::int64_t count = share_begin(rounds, team.league_size(), team.league_rank() + 1) - first_round;
    const int step = Reducer::commutative ? threads : 1;
    std::int64_t place = first_round * threads + team.team_rank() * (Reducer::commutative ? 1 : count);

    State state = reducer.identity();
    if (place >= cells || count == 0) return state;
    if (const std::int64_t left = divide_up(cells - place, step); left < count) count = left;

    const auto box = arrange<Order>(field.box());
    const Stride stride(box, step);
    auto cell = cell_at(box, place);
    // The last cell is taken apart from the loops, so that they never step outside the box.
    for (; count > batch; count -= batch) fold_batch<batch>(state, box, stride, step, cell, place);
    for (; count > 1; --count) fold_batch<1>(state, box, stride, step, cell, place);
    fold_batch<1>(state, box, Stride(box, 0), 0, cell, place);
    return state;
  }

  template <int Size, class Domain, class Step, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void fold_batch(State& state, const Domain& box, const Step& stride, int step,
                                              Cell& cell, std::int64_t& place) const {
    T values[Size] = {};
    bool kept[Size];
    std::int64_t positions[Size];
    for (int index = 0; index < Size; ++index) {
      const Cell at = arrange<Order>(cell);
      kept[index] = field.template load<runs_on_host<Execution>>(at, values[index]);
      positions[index] = Order == Traversal::last_fastest ? place : position_of(field.box(), at);
      stride.advance(box, cell);
      place += step;
    }
    for (int index = 0; index < Size; ++index) {
      if (kept[index]) reducer.add(state, values[index], positions[index]);
    }
  }

  /// Leaves the team's state in `slots[0]`. Merging neighbours keeps the threads in order, for any team size.
  KOKKOS_FUNCTION void merge_threads(const Member& team, State* slots, const State& state) const {
    const int thread = team.team_rank();
    slots[thread] = state;
    for (int distance = 1; distance < team.team_size(); distance *= 2) {
      team.team_barrier();
      const int left = 2 * distance * thread;
      if (left + distance < team.team_size()) reducer.merge(slots[left], slots[left + distance]);
    }
  }

  /// True, on all its threads, for the team that publishes last.
  KOKKOS_FUNCTION bool publish(const Member& team, const State& state) const {
    int last = 0;
    if (team.team_rank() == 0) {
      team_states[team.league_rank()] = state;
      // Kokkos's atomics are relaxed, so fences order them with the states on both sides.
      Kokkos::memory_fence();
      last = Kokkos::atomic_fetch_add(finished_teams, 1U) + 1 == static_cast<unsigned>(team.league_size())
                 ? 1
                 : 0;
      if (last != 0) Kokkos::atomic_store(finished_teams, 0U);
      Kokkos::memory_fence();
    }
    team.team_broadcast(last, 0);
    team.team_barrier();
    return last != 0;
  }
};

}  // namespace blockfold::detail::team
