#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/detail/domain/traversal.hpp>
#include <blockfold/detail/field/array_field.hpp>
#include <blockfold/detail/field/field_base.hpp>
#include <blockfold/detail/team/thread_fold.hpp>
#include <blockfold/detail/team/walk.hpp>

// How one thread of a team folds its cells.

namespace blockfold::detail::team {

/// How many loads a thread issues before it uses the first. A device needs about 32 KB in flight for each
/// multiprocessor, but each load costs registers and another copy of the reducers' code.
template <bool OnHost, class T, class Reducer>
inline constexpr int batch_of = sizeof(T) > 16                                                       ? 1
                                : OnHost                                                             ? 2
                                : sizeof(T) <= 8 && sizeof(typename ThreadFold<Reducer>::Part) <= 96 ? 8
                                                                                                     : 4;

/// Whether a kernel can do with few registers, so that more teams fit on a multiprocessor. A user's function
/// may need them all.
template <class F, class Reducer>
inline constexpr bool is_light = (is_array_field<F> || StoredByBlock<F>) && F::rank <= 4 &&
                                 sizeof(typename ThreadFold<Reducer>::Part) <= 96;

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

/// The places of one thread's cells: every `step`, up to `end`.
struct Turns {
  std::int64_t place;
  std::int64_t end;
  int step;

  /// Threads take turns, which coalesces their loads.
  KOKKOS_FUNCTION static Turns interleaved(int thread, int threads) {
    return {thread, Kokkos::Experimental::finite_max_v<std::int64_t>, threads};
  }

  /// Each thread takes one stretch, which keeps the cells in order.
  KOKKOS_FUNCTION static Turns ordered(std::int64_t cells, std::int64_t thread, std::int64_t threads) {
    return {share_begin(cells, threads, thread), share_begin(cells, threads, thread + 1), 1};
  }

  /// Each team takes one stretch. Its threads are interleaved if the reducer commutes, and otherwise ordered.
  template <bool Commutative>
  KOKKOS_FUNCTION static Turns of(std::int64_t cells, int teams, int team, int threads, int thread) {
    if constexpr (Commutative) {
      const Turns rounds = ordered(divide_up(cells, threads), team, teams);
      return {rounds.place * threads + thread, Kokkos::min(rounds.end * threads, cells), threads};
    } else {
      return ordered(cells, std::int64_t{team} * threads + thread, std::int64_t{teams} * threads);
    }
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
    end = Kokkos::min(end, turns.end);
    while (turns.place < end) {
      const auto span = walkable(box, turns.place - first, end - turns.place);
      Walk walk(span.box, span.place, turns.step);
      std::int64_t left = span.count;
      for (; left > (batch - 1) * turns.step; left -= batch * turns.step) take_batch<true>(walk, 0);
      if (left > 0) take_batch<false>(walk, static_cast<int>(left));
    }
  }

 private:
  /// Unless the batch is `Full`, it ends after `left` places.
  template <bool Full, class Cells>
  KOKKOS_FORCEINLINE_FUNCTION void take_batch(Cells& walk, int left) {
    T values[batch] = {};
    bool kept[batch] = {};
    PositionIn<F> positions[batch] = {};
    for (int index = 0; index < batch; ++index) {
      if (!Full && index * turns.step >= left) continue;
      const auto cell = arrange<Order>(walk.cell());
      kept[index] = field.template load<OnHost>(cell, values[index]);
      positions[index] = position_in<Order, Whole>(field, cell, turns.place);
      walk.advance();
      turns.place += turns.step;
    }
    for (int index = 0; index < batch; ++index) {
      if (kept[index]) Fold::add(reducer, part, shared, values[index], positions[index]);
    }
  }
};

}  // namespace blockfold::detail::team
