#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

#include <blockfold/detail/field/array_field.hpp>
#include <blockfold/detail/support/contraction.hpp>
#include <blockfold/detail/support/spaces.hpp>
#include <blockfold/detail/team/box_fold.hpp>

namespace blockfold::detail::team {

/// Each team folds one run of cells and publishes a record. The last to finish merges those in order, and
/// gives the result to `sink`. Nothing depends on which team that is, so a launch of the same shape gives the
/// same bits.
template <class Execution, Traversal Order, class F, class Reducer, class Sink>
struct Kernel {
  using Member = typename Kokkos::TeamPolicy<Execution>::member_type;
  using State = typename Reducer::state_type;
  using Fold = ThreadFold<Reducer>;
  using Part = typename Fold::Part;
  using Record = typename Fold::Record;

  /// How many teams the registers must leave room for on a multiprocessor. A user's function may need them
  /// all.
  static constexpr unsigned least_resident =
      (is_array_field<F> || StoredByBlock<F>) && F::rank <= 4 && sizeof(Part) <= 96 ? 3 : 1;

  F field;
  Reducer reducer;
  Sink sink;
  std::int64_t cells;
  int scratch_level = 0;
  Record* records = nullptr;
  unsigned* finished_teams = nullptr;

  static constexpr std::size_t scratch_bytes(int team_size) {
    return scratch_for<Part>(team_size) + scratch_for<State>(1);
  }

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int thread = team.team_rank();
    const int threads = team.team_size();
    const int teams = team.league_size();
    auto* const slots = take_scratch<Part>(team.team_scratch(scratch_level), threads);
    State& shared = *take_scratch<State>(team.team_scratch(scratch_level), 1);
    reset(team, shared);
    merge_lanes(team, reducer, thread, threads, slots, shared, fold_cells(team, shared));

    if (teams > 1) {
      if (thread == 0) Fold::publish(records[team.league_rank()], shared, slots[0]);
      if (!arrives_last(team, finished_teams, teams)) return;
      reset(team, shared);
      merge_lanes(team, reducer, thread, threads, slots, shared,
                  absorb_teams(reducer, thread, threads, shared, records, teams));
    }
    if (thread != 0) return;
    Fold::settle(shared, slots[0]);
    sink(reducer, shared, domain_of(field));
  }

 private:
  KOKKOS_FUNCTION void reset(const Member& team, State& shared) const {
    if (team.team_rank() == 0) shared = reducer.identity();
    team.team_barrier();
  }

  BLOCKFOLD_NO_CONTRACTION KOKKOS_FUNCTION Part fold_cells(const Member& team, State& shared) const {
    Part part = Fold::start(reducer);
    BoxFold<runs_on_host<Execution>, Order, true, F, Reducer> fold{
        field, reducer, part, shared,
        Turns::of<Reducer::commutative>(cells, team.league_size(), team.league_rank(), team.team_size(),
                                        team.team_rank())};
    if constexpr (PiecewiseField<F>) {
      for (const Piece<F::rank>* piece = nullptr; fold.turns.count > 0;) {
        piece = pieces_of(field.mesh()).find(fold.turns.place, piece);
        fold.take(arrange<Order>(piece->box), piece->first, piece[1].first);
      }
    } else {
      fold.take(arrange<Order>(field.box()), 0, cells);
    }
    return part;
  }
};

}  // namespace blockfold::detail::team
