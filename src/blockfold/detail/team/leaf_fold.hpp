#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/detail/reducer/exact/total.hpp>
#include <blockfold/detail/team/exact_window.hpp>
#include <blockfold/reducer/sum.hpp>

// A thread folds its cells into a part, which is small enough for registers. What a part cannot hold spills
// into a whole state, which starts as the identity and which other threads may share. Each leaf has:
//
//   Part, start(reducer)
//   Record                                 what one team passes to another
//   Compact                                a shorter state, which `add` and `flush` also take as `shared`
//   spills                                 whether a part can ever spill
//   atomic                                 whether threads may `flush` into one state in any order
//   add(reducer, part, shared, cell, position)
//   merge(reducer, part, shared, later)    takes in another part
//   join(reducer, part, shared, other)     takes in another state that has had only spills and flushes
//   flush(reducer, shared, part)           adds a part atomically
//   publish(reducer, record, shared, part)
//   absorb(reducer, part, shared, record)
//   settle(reducer, shared, part)          leaves the result in `shared`
//   clear(reducer, compact)
//   expand(reducer, state, compact)        into an identity; false if the compact state has lost anything

namespace blockfold::detail::team {

/// For most reducers a part, a record and a compact state are all whole states.
template <class Reducer>
struct LeafFold {
  using State = typename Reducer::state_type;
  using Part = State;
  using Record = State;
  using Compact = State;
  static constexpr bool spills = false;
  /// True of counts and extrema, among others.
  static constexpr bool atomic = Reducer::commutative && !Reducer::rounds && std::is_integral_v<State> &&
                                 (sizeof(State) == 4 || sizeof(State) == 8);

  KOKKOS_FORCEINLINE_FUNCTION static Part start(const Reducer& reducer) { return reducer.identity(); }

  template <class T, class Position>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Reducer& reducer, Part& part, State& /*shared*/,
                                              const T& cell, const Position& position) {
    reducer.add(part, cell, position);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void merge(const Reducer& reducer, Part& part, State& /*shared*/,
                                                const Part& later) {
    reducer.merge(part, later);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void join([[maybe_unused]] const Reducer& reducer,
                                               [[maybe_unused]] Part& part, State& /*shared*/,
                                               [[maybe_unused]] const State& other) {
    if constexpr (atomic) reducer.merge(part, other);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void flush([[maybe_unused]] const Reducer& reducer, State& shared,
                                                const Part& part)
    requires atomic
  {
    if constexpr (std::is_base_of_v<Counting, Reducer>) {
      Kokkos::atomic_add(&shared, part);
    } else {
      for (State seen = Kokkos::atomic_load(&shared);;) {
        State merged = seen;
        reducer.merge(merged, part);
        if (merged == seen) return;
        const State found = Kokkos::atomic_compare_exchange(&shared, seen, merged);
        if (found == seen) return;
        seen = found;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void publish(const Reducer& /*reducer*/, Record& record,
                                                  State& /*shared*/, const Part& part) {
    record = part;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void absorb(const Reducer& reducer, Part& part, State& /*shared*/,
                                                 const Record& later) {
    reducer.merge(part, later);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void settle(const Reducer& /*reducer*/, State& shared,
                                                 const Part& part) {
    shared = part;
  }

  KOKKOS_FUNCTION static void clear(const Reducer& reducer, Compact& compact) {
    compact = reducer.identity();
  }

  KOKKOS_FUNCTION static bool expand(const Reducer& /*reducer*/, State& state, const Compact& compact) {
    state = compact;
    return true;
  }
};

/// The part is a floating-point expansion: a few doubles whose sum is exact. Spills are integer atomics, so
/// their order does not matter. Most data never needs them, and then the teams pass on only the doubles.
template <class Terms>
struct LeafFold<ExactTotal<Terms>> {
  using Reducer = ExactTotal<Terms>;
  using State = typename Reducer::state_type;
  using Compact = ExactWindow<Terms::degree>;
  static constexpr bool spills = true;
  static constexpr bool atomic = true;
  static constexpr int length = 3;
  struct Part {
    double sums[length];
  };
  struct Record {
    Part part;
    bool spilled;
    /// Written only if it spilled.
    State rest;
  };

  KOKKOS_FORCEINLINE_FUNCTION static Part start(const Reducer& /*reducer*/) { return {}; }

  template <class Shared, class T>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Reducer& /*reducer*/, Part& part, Shared& shared,
                                              const T& cell, std::int64_t /*position*/) {
    // Terms in range can neither overflow these sums nor leave a subnormal error.
    if (!Terms::in_range(cell)) return spill<Terms>(shared, cell);
    for (int term = 0; term < Terms::count; ++term) add_term(part, shared, Terms::term(cell, term));
  }

  KOKKOS_FUNCTION static void merge(const Reducer& /*reducer*/, Part& part, State& shared,
                                    const Part& later) {
    for (const double sum : later.sums) {
      if (sum != 0) add_term(part, shared, sum);
    }
  }

  KOKKOS_FUNCTION static void join(const Reducer& /*reducer*/, Part& /*part*/, State& shared,
                                   const State& other) {
    if (other.must_carry()) spill_all(shared, other);
  }

  template <class Shared>
  KOKKOS_FUNCTION static void flush(const Reducer& /*reducer*/, Shared& shared, const Part& part) {
    for (const double sum : part.sums) {
      if (sum != 0) spill<Values>(shared, sum);
    }
  }

  KOKKOS_FUNCTION static void publish(const Reducer& /*reducer*/, Record& record, State& shared,
                                      const Part& part) {
    record.part = part;
    record.spilled = shared.must_carry();
    if (shared.must_carry()) carry_into(record.rest, shared);
  }

  KOKKOS_FUNCTION static void absorb(const Reducer& reducer, Part& part, State& shared, const Record& later) {
    merge(reducer, part, shared, later.part);
    if (later.spilled) spill_all(shared, later.rest);
  }

  KOKKOS_FUNCTION static void settle(const Reducer& /*reducer*/, State& shared, const Part& part) {
    if (shared.must_carry()) shared.carry();
    for (const double sum : part.sums) shared.add(sum);
  }

  KOKKOS_FUNCTION static void clear(const Reducer& /*reducer*/, Compact& compact) { compact = {}; }

  KOKKOS_FUNCTION static bool expand(const Reducer& /*reducer*/, State& state, const Compact& compact) {
    return compact.add_to(state);
  }

 private:
  /// This is out of line, because it is rarely needed and has far more code than the usual path.
  template <class Of, class Shared, class T>
  __attribute__((noinline)) KOKKOS_FUNCTION static void spill(Shared& shared, T cell) {
    Of::template add<true>(shared, cell);
  }

  // Inline, these two would take registers for many digits at once from the loop over cells.
  __attribute__((noinline)) KOKKOS_FUNCTION static void spill_all(State& shared, const State& other) {
    shared.template add<true>(other);
  }

  __attribute__((noinline)) KOKKOS_FUNCTION static void carry_into(State& copy, State& shared) {
    shared.carry();
    copy = shared;
  }

  /// Knuth's two-sum: each rounding error goes on to the next double.
  template <class Shared>
  KOKKOS_FORCEINLINE_FUNCTION static void add_term(Part& part, Shared& shared, double term) {
    for (int index = 0; index < length; ++index) {
      double& sum = part.sums[index];
      const double rounded = strict_sum(sum, term);
      const double taken = strict_sum(rounded, -sum);
      term = strict_sum(strict_sum(sum, -strict_sum(rounded, -taken)), strict_sum(term, -taken));
      sum = rounded;
      // The first nearly always leaves an error, so a test there would only cost a branch.
      if (index > 0 && term == 0) return;
    }
    spill<Values>(shared, term);
  }
};

}  // namespace blockfold::detail::team
