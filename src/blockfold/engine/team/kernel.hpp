#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

#include <blockfold/core/spaces.hpp>
#include <blockfold/core/traversal.hpp>
#include <blockfold/engine/team/stride.hpp>
#include <blockfold/engine/team/thread_fold.hpp>
#include <blockfold/field/field_base.hpp>

namespace blockfold::detail::team {

/// Each team folds one run of cells and publishes its state. The last to finish merges those in order, and
/// gives the result to `sink`. Nothing depends on which team that is, so a launch of the same shape gives the
/// same bits.
template <class Execution, Traversal Order, class F, class Reducer, class Sink>
struct Kernel {
  using Member = typename Kokkos::TeamPolicy<Execution>::member_type;
  using State = typename Reducer::state_type;
  using Fold = ThreadFold<Reducer>;
  using Part = typename Fold::Part;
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
    return team_size * sizeof(Part) + alignof(Part) + sizeof(State) + alignof(State);
  }

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const auto& scratch = team.team_scratch(scratch_level);
    auto* const slots =
        static_cast<Part*>(scratch.get_shmem_aligned(team.team_size() * sizeof(Part), alignof(Part)));
    State& shared = *static_cast<State*>(scratch.get_shmem_aligned(sizeof(State), alignof(State)));
    const int teams = team.league_size();
    reset(team, shared);
    merge_threads(team, slots, shared, fold_cells(team, shared));

    if (teams > 1) {
      if (!publish(team, shared)) return;
      reset(team, shared);
      Part part = Fold::start(reducer);
      const std::int64_t end = share_begin(teams, team.team_size(), team.team_rank() + 1);
      for (std::int64_t other = share_begin(teams, team.team_size(), team.team_rank()); other < end;
           ++other) {
        Fold::absorb(reducer, part, shared, team_states[other]);
      }
      merge_threads(team, slots, shared, part);
    }
    if (team.team_rank() == 0) sink(reducer, shared, domain_of(field));
  }

 private:
  KOKKOS_FUNCTION void reset(const Member& team, State& shared) const {
    if (team.team_rank() == 0) shared = reducer.identity();
    team.team_barrier();
  }

  /// Threads take turns along the team's run, which coalesces their loads. If order matters each takes one
  /// stretch of it.
  KOKKOS_FUNCTION Part fold_cells(const Member& team, State& shared) const {
    const int threads = team.team_size();
    const std::int64_t rounds = divide_up(cells, threads);
    const std::int64_t first_round = share_begin(rounds, team.league_size(), team.league_rank());
    std::int64_t count = share_begin(rounds, team.league_size(), team.league_rank() + 1) - first_round;
    const int step = Reducer::commutative ? threads : 1;
    std::int64_t place = first_round * threads + team.team_rank() * (Reducer::commutative ? 1 : count);

    Part part = Fold::start(reducer);
    if (place >= cells || count == 0) return part;
    count = Kokkos::min(count, divide_up(cells - place, step));
    if constexpr (PiecewiseField<F>) {
      for (const Piece<F::rank>* piece = nullptr; count > 0;) {
        piece = pieces_of(field.mesh()).find(place, piece);
        const std::int64_t here = Kokkos::min(count, divide_up(piece[1].first - place, step));
        fold_box(part, shared, Box<F::rank>(piece->box), piece->first, step, here, place);
        count -= here;
      }
    } else {
      fold_box(part, shared, arrange<Order>(field.box()), 0, step, count, place);
    }
    return part;
  }

  /// Folds `count` cells, `step` apart, of a box whose first cell has the place `first`.
  template <class Domain>
  KOKKOS_FORCEINLINE_FUNCTION void fold_box(Part& part, State& shared, const Domain& box, std::int64_t first,
                                            int step, std::int64_t count, std::int64_t& place) const {
    const Stride stride(box, step);
    auto cell = cell_at(box, place - first);
    // The last cell is taken apart from the loops, so that they never step outside the box.
    for (; count > batch; count -= batch) fold_batch<batch>(part, shared, box, stride, step, cell, place);
    for (; count > 1; --count) fold_batch<1>(part, shared, box, stride, step, cell, place);
    fold_batch<1>(part, shared, box, Stride(box, 0), step, cell, place);
  }

  template <int Size, class Domain, class Step, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void fold_batch(Part& part, State& shared, const Domain& box,
                                              const Step& stride, int step, Cell& cell,
                                              std::int64_t& place) const {
    T values[Size] = {};
    bool kept[Size];
    std::conditional_t<PiecewiseField<F>, PieceCell<F::rank>, std::int64_t> positions[Size];
    for (int index = 0; index < Size; ++index) {
      const Cell at = arrange<Order>(cell);
      kept[index] = field.template load<runs_on_host<Execution>>(at, values[index]);
      if constexpr (PiecewiseField<F>) {
        positions[index] = {place, at};
      } else {
        positions[index] = Order == Traversal::last_fastest ? place : position_of(field.box(), at);
      }
      stride.advance(box, cell);
      place += step;
    }
    for (int index = 0; index < Size; ++index) {
      if (kept[index]) Fold::add(reducer, part, shared, values[index], positions[index]);
    }
  }

  /// Leaves the team's state in `shared`, for the first thread. Merging neighbours keeps the threads in
  /// order, for any team size.
  KOKKOS_FUNCTION void merge_threads(const Member& team, Part* slots, State& shared, const Part& part) const {
    const int thread = team.team_rank();
    slots[thread] = part;
    // Only the first thread merges in the last round, so nothing else touches `shared` after its barrier.
    for (int distance = 1; distance < team.team_size(); distance *= 2) {
      team.team_barrier();
      const int left = 2 * distance * thread;
      if (left + distance < team.team_size())
        Fold::merge(reducer, slots[left], shared, slots[left + distance]);
    }
    if (thread == 0) Fold::settle(shared, slots[0]);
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
