#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

#include <blockfold/detail/domain/traversal.hpp>
#include <blockfold/detail/team/scratch.hpp>
#include <blockfold/detail/team/thread_fold.hpp>

// From the parts of many threads to one state. Nothing depends on which thread or team is first, so a launch
// of the same shape gives the same bits.

namespace blockfold::detail::team {

/// How many states the lanes of each of a team's outputs spill into. Data that spans a wide range spills at
/// every cell, and atomics on one address wait for each other, so the threads of a warp get one each if there
/// is room.
template <class Reducer>
KOKKOS_FUNCTION constexpr int spill_copies(int lanes, int outputs) {
  constexpr int warp = 32;
  constexpr std::size_t room = 16 << 10;
  const auto fitting = static_cast<int>(room / sizeof(typename Reducer::state_type)) / outputs;
  return ThreadFold<Reducer>::spills ? Kokkos::max(Kokkos::min(Kokkos::min(lanes, +warp), fitting), 1) : 1;
}

/// The teams that share an output, and where they meet.
template <class Reducer>
struct Shares {
  int share;
  int count;
  /// One for each share.
  typename ThreadFold<Reducer>::Record* records;
  /// Zero before and after.
  unsigned* finished;
};

/// One of the threads of a team that fold the same output. Every thread of the team makes the same calls.
template <class Reducer>
struct Lane {
  using Fold = ThreadFold<Reducer>;
  using State = typename Fold::State;
  using Part = typename Fold::Part;

  /// Negative for a thread that has no output.
  int lane;
  int lanes;
  int copies;
  /// In the team's scratch: one for each lane, and one for each copy.
  Part* slots;
  State* states;

  /// Comes before the thread adds to its part. Returns the state that it spills into.
  template <class Member>
  KOKKOS_FUNCTION State& begin(const Member& team, const Reducer& reducer) const {
    if constexpr (!Fold::spills) {
      // The first lane may still be reading the slots of the output before.
      if (lanes > 1) team.team_barrier();
      return states[0];
    } else {
      if (lane >= 0 && lane < copies) states[lane] = reducer.identity();
      if (lanes > 1) team.team_barrier();
      return states[lane < 0 ? 0 : lane % copies];
    }
  }

  /// Merges the parts in order. It is true on the one thread that has then left the result in `states[0]`.
  template <class Member>
  KOKKOS_FUNCTION bool end(const Member& team, const Reducer& reducer, Part part,
                           const Shares<Reducer>& shares = {0, 1, nullptr, nullptr}) const {
    merge(team, reducer, part);
    if (shares.count > 1) {
      if (lane == 0) Fold::publish(reducer, shares.records[shares.share], states[0], part);
      if (!arrives_last(team, shares)) return false;
      State& shared = begin(team, reducer);
      part = Fold::start(reducer);
      const std::int64_t stop = lane < 0 ? 0 : share_begin(shares.count, lanes, lane + 1);
      for (std::int64_t other = lane < 0 ? 0 : share_begin(shares.count, lanes, lane); other < stop; ++other)
        Fold::absorb(reducer, part, shared, shares.records[other]);
      merge(team, reducer, part);
    }
    if (lane == 0) Fold::settle(reducer, states[0], part);
    return lane == 0;
  }

 private:
  /// Leaves all the lanes' cells in the first one's part and state. Merging neighbours keeps them in order.
  template <class Member>
  KOKKOS_FUNCTION void merge(const Member& team, const Reducer& reducer, Part& part) const {
    if (lanes == 1) return;
    if (Fold::spills && copies > 1) {
      team.team_barrier();
      if (lane > 0 && lane < copies) Fold::join(reducer, part, states[0], states[lane]);
    }
    if (lane >= 0) slots[lane] = part;
    // Only the first lane merges in the last round, so nothing else touches its state after that barrier.
    for (int distance = 1; distance < lanes; distance *= 2) {
      team.team_barrier();
      const int left = 2 * distance * lane;
      if (lane >= 0 && left + distance < lanes)
        Fold::merge(reducer, slots[left], states[0], slots[left + distance]);
    }
    if (lane == 0) part = slots[0];
  }

  /// True, on all its threads, for the last team to call this. It can then read what the others wrote before
  /// they did.
  template <class Member>
  KOKKOS_FUNCTION static bool arrives_last(const Member& team, const Shares<Reducer>& shares) {
    team.team_barrier();
    int last = 0;
    if (team.team_rank() == 0) {
      // Kokkos's atomics are relaxed, so fences order this one with the records on both sides.
      Kokkos::memory_fence();
      last = Kokkos::atomic_fetch_add(shares.finished, 1U) + 1 == static_cast<unsigned>(shares.count) ? 1 : 0;
      if (last != 0) Kokkos::atomic_store(shares.finished, 0U);
      Kokkos::memory_fence();
    }
    team.team_broadcast(last, 0);
    team.team_barrier();
    return last != 0;
  }
};

}  // namespace blockfold::detail::team
