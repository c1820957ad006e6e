#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/detail/domain/traversal.hpp>
#include <blockfold/detail/field/field_base.hpp>
#include <blockfold/detail/team/stride.hpp>
#include <blockfold/detail/team/thread_fold.hpp>

// What the team kernels share.

namespace blockfold::detail::team {

/// How many loads a thread issues before it uses the first. A device needs about 32 KB in flight for each
/// multiprocessor, but each load costs registers and another copy of the reducers' code.
template <bool OnHost, class T, class Reducer>
inline constexpr int batch_of = sizeof(T) > 16                                                       ? 1
                                : OnHost                                                             ? 2
                                : sizeof(T) <= 8 && sizeof(typename ThreadFold<Reducer>::Part) <= 96 ? 8
                                                                                                     : 4;

template <class F>
using PositionIn = std::conditional_t<PiecewiseField<F>, PieceCell<F::rank>, std::int64_t>;

/// `Whole` says that `place` is the cell's place in the whole field.
template <Traversal Order, bool Whole, class F, class Cell>
KOKKOS_FORCEINLINE_FUNCTION PositionIn<F> position_in([[maybe_unused]] const F& field, const Cell& cell,
                                                      std::int64_t place) {
  if constexpr (PiecewiseField<F>) {
    return {place, cell};
  } else {
    return Whole && Order == Traversal::last_fastest ? place : position_of(field.box(), cell);
  }
}

/// One thread's cells of a run that several share. They take turns along it, which coalesces their loads,
/// unless order matters; then each takes one stretch.
struct Turns {
  std::int64_t place;
  std::int64_t count;
  int step;

  /// The run is share `part` of `parts` of all the `cells`.
  template <bool Commutative>
  KOKKOS_FUNCTION static Turns of(std::int64_t cells, int parts, int part, int threads, int thread) {
    const std::int64_t rounds = divide_up(cells, threads);
    const std::int64_t first_round = share_begin(rounds, parts, part);
    const std::int64_t count = share_begin(rounds, parts, part + 1) - first_round;
    const int step = Commutative ? threads : 1;
    const std::int64_t place = first_round * threads + thread * (Commutative ? 1 : count);
    return {place, place < cells ? Kokkos::min(count, divide_up(cells - place, step)) : 0, step};
  }
};

/// Folds a thread's cells into its part.
template <bool OnHost, Traversal Order, bool Whole, class F, class Reducer>
struct BoxFold {
  using Fold = ThreadFold<Reducer>;
  using T = typename F::value_type;
  static constexpr int batch = batch_of<OnHost, T, Reducer>;

  const F& field;
  const Reducer& reducer;
  typename Fold::Part& part;
  typename Reducer::state_type& shared;
  Turns turns;

  /// Takes the cells that come before the place `end`, from a box whose first cell has the place `first`.
  template <class Domain>
  KOKKOS_FORCEINLINE_FUNCTION void take(const Domain& box, std::int64_t first, std::int64_t end) {
    if (turns.count == 0 || turns.place >= end) return;
    std::int64_t count = Kokkos::min(turns.count, divide_up(end - turns.place, turns.step));
    turns.count -= count;
    const Stride stride(box, turns.step);
    auto cell = cell_at(box, turns.place - first);
    for (; count > batch; count -= batch) take_batch<true>(box, stride, cell, batch);
    take_batch<false>(box, stride, cell, static_cast<int>(count));
  }

 private:
  /// The last batch may be short, and does not step beyond its last cell, which may be the box's.
  template <bool More, class Domain, class Step, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void take_batch(const Domain& box, const Step& stride, Cell& cell, int count) {
    T values[batch] = {};
    bool kept[batch] = {};
    PositionIn<F> positions[batch] = {};
    for (int index = 0; index < batch; ++index) {
      if (!More && index >= count) continue;
      const Cell at = arrange<Order>(cell);
      kept[index] = field.template load<OnHost>(at, values[index]);
      positions[index] = position_in<Order, Whole>(field, at, turns.place);
      if (More || index + 1 < count) stride.advance(box, cell);
      turns.place += turns.step;
    }
    for (int index = 0; index < batch; ++index) {
      if (kept[index]) Fold::add(reducer, part, shared, values[index], positions[index]);
    }
  }
};

/// Merges the parts of `lanes` threads into the first slot, where the first of them can then read it. Merging
/// neighbours keeps them in order. Every thread of the team calls this; one with a negative `lane` has no
/// part.
template <class Member, class Reducer, class Part>
KOKKOS_FUNCTION void merge_lanes(const Member& team, const Reducer& reducer, int lane, int lanes, Part* slots,
                                 typename Reducer::state_type& shared, const Part& part) {
  using Fold = ThreadFold<Reducer>;
  if (lane >= 0) slots[lane] = part;
  // Only the first lane merges in the last round, so nothing else touches `shared` after its barrier.
  for (int distance = 1; distance < lanes; distance *= 2) {
    team.team_barrier();
    const int left = 2 * distance * lane;
    if (lane >= 0 && left + distance < lanes)
      Fold::merge(reducer, slots[left], shared, slots[left + distance]);
  }
}

/// Takes in one lane's share of the records of several teams.
template <class Reducer, class State>
KOKKOS_FUNCTION auto absorb_teams(const Reducer& reducer, int lane, int lanes, State& shared,
                                  const typename ThreadFold<Reducer>::Record* records, int teams) {
  auto part = ThreadFold<Reducer>::start(reducer);
  if (lane < 0) return part;
  const std::int64_t end = share_begin(teams, lanes, lane + 1);
  for (std::int64_t other = share_begin(teams, lanes, lane); other < end; ++other)
    ThreadFold<Reducer>::absorb(reducer, part, shared, records[other]);
  return part;
}

/// True, on all its threads, for the last of `teams` teams to call this. It can then read what the others
/// wrote before they did. The counter ends as it began, at zero.
template <class Member>
KOKKOS_FUNCTION bool arrives_last(const Member& team, unsigned* counter, int teams) {
  team.team_barrier();
  int last = 0;
  if (team.team_rank() == 0) {
    // Kokkos's atomics are relaxed, so fences order this one with the records on both sides.
    Kokkos::memory_fence();
    last = Kokkos::atomic_fetch_add(counter, 1U) + 1 == static_cast<unsigned>(teams) ? 1 : 0;
    if (last != 0) Kokkos::atomic_store(counter, 0U);
    Kokkos::memory_fence();
  }
  team.team_broadcast(last, 0);
  team.team_barrier();
  return last != 0;
}

template <class T, class Scratch>
KOKKOS_FORCEINLINE_FUNCTION T* take_scratch(const Scratch& scratch, std::int64_t count) {
  return static_cast<T*>(scratch.get_shmem_aligned(count * sizeof(T), alignof(T)));
}

template <class T>
KOKKOS_FUNCTION constexpr std::size_t scratch_for(std::int64_t count) {
  return count * sizeof(T) + alignof(T);
}

}  // namespace blockfold::detail::team
