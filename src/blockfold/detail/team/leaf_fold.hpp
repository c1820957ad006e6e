#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/detail/reducer/exact/total.hpp>
#include <blockfold/reducer/sum.hpp>

// A thread folds its cells into a part, which is small enough for registers. What a part cannot hold spills
// into a whole state, which starts as the identity and which other threads may share. Each leaf has:
//
//   Part, start(reducer)
//   Record                                 what one team passes to another
//   spills                                 whether it ever does
//   atomic                                 whether threads may `flush` into one state in any order
//   add(reducer, part, shared, cell, position)
//   merge(reducer, part, shared, later)    takes in another part
//   join(reducer, part, shared, other)     takes in another state that has had only spills and flushes
//   flush(reducer, shared, part)           adds a part atomically
//   publish(reducer, record, shared, part)
//   absorb(reducer, part, shared, record)
//   settle(reducer, shared, part)          leaves the result in `shared`

namespace blockfold::detail::team {

/// For most reducers a part and a record are whole states.
template <class Reducer>
struct LeafFold {
  using State = typename Reducer::state_type;
  using Part = State;
  using Record = State;
  static constexpr bool spills = false;
  static constexpr bool atomic = std::is_base_of_v<Counting, Reducer>;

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

  KOKKOS_FORCEINLINE_FUNCTION static void join(const Reducer& /*reducer*/, [[maybe_unused]] Part& part,
                                               State& /*shared*/, [[maybe_unused]] const State& other) {
    if constexpr (atomic) part += other;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void flush(const Reducer& /*reducer*/, State& shared, const Part& part)
    requires atomic
  {
    Kokkos::atomic_add(&shared, part);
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
};

/// The part is a floating-point expansion: a few doubles whose sum is exact. Spills are integer atomics, so
/// their order does not matter. Most data never needs them, and then the teams pass on only the doubles.
template <class Terms>
struct LeafFold<ExactTotal<Terms>> {
  using Reducer = ExactTotal<Terms>;
  using State = typename Reducer::state_type;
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

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Reducer& /*reducer*/, Part& part, State& shared,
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

  KOKKOS_FUNCTION static void flush(const Reducer& /*reducer*/, State& shared, const Part& part) {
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

 private:
  /// Out of line, because it is rare and many times as long as the usual path.
  template <class Of, class T>
  __attribute__((noinline)) KOKKOS_FUNCTION static void spill(State& shared, T cell) {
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
  KOKKOS_FORCEINLINE_FUNCTION static void add_term(Part& part, State& shared, double term) {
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
