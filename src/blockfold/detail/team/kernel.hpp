#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

#include <blockfold/detail/support/contraction.hpp>
#include <blockfold/detail/support/spaces.hpp>
#include <blockfold/detail/team/box_fold.hpp>
#include <blockfold/detail/team/lanes.hpp>

namespace blockfold::detail::team {

/// Each team folds one run of cells and publishes a record. The last to finish merges those in order, and
/// gives the result to `sink`.
template <class Execution, Traversal Order, class F, class Reducer, class Sink>
struct Kernel {
  using Member = typename Kokkos::TeamPolicy<Execution>::member_type;
  using State = typename Reducer::state_type;
  using Fold = ThreadFold<Reducer>;
  using Part = typename Fold::Part;
  using Record = typename Fold::Record;

  /// How many teams the registers must leave room for on a multiprocessor.
  static constexpr unsigned least_resident = !is_light<F, Reducer>               ? 1
                                             : Fold::spills || PiecewiseField<F> ? 2
                                                                                 : 3;

  F field;
  Reducer reducer;
  Sink sink;
  std::int64_t cells;
  int scratch_level = 0;
  Record* records = nullptr;
  unsigned* finished_teams = nullptr;

  static constexpr std::size_t scratch_bytes(int team_size) {
    return scratch_for<Part>(team_size) + scratch_for<State>(spill_copies<Reducer>(team_size, 1));
  }

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int threads = team.team_size();
    const int copies = spill_copies<Reducer>(threads, 1);
    const auto& scratch = team.team_scratch(scratch_level);
    const Lane<Reducer> lane{team.team_rank(), threads, copies, take_scratch<Part>(scratch, threads),
                             take_scratch<State>(scratch, copies)};
    if (lane.end(team, reducer, fold_cells(team, lane.begin(team, reducer)),
                 {team.league_rank(), team.league_size(), records, finished_teams}))
      sink(reducer, lane.states[0], domain_of(field));
  }

 private:
  BLOCKFOLD_NO_CONTRACTION KOKKOS_FUNCTION Part fold_cells(const Member& team, State& shared) const {
    Part part = Fold::start(reducer);
    BoxFold<runs_on_host<Execution>, Order, true, F, Reducer> fold{
        field, reducer, part, shared,
        Turns::of<Reducer::commutative>(cells, team.league_size(), team.league_rank(), team.team_size(),
                                        team.team_rank())};
    if constexpr (PiecewiseField<F>) {
      for (const Piece<F::rank>* piece = nullptr; fold.turns.place < fold.turns.end;) {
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
