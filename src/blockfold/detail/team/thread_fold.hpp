#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <utility>

#include <blockfold/detail/reducer/compound.hpp>
#include <blockfold/detail/reducer/exact/total.hpp>
#include <blockfold/detail/support/pack.hpp>

namespace blockfold::detail::team {

/// What each thread keeps for a reducer, beside the one state that its team shares. That starts as the
/// identity, and `settle` adds the threads' merged parts to it. A team that is one of several does not
/// settle, but publishes a record for another to absorb. For most reducers a part and a record are whole
/// states.
template <class Reducer>
struct ThreadFold {
  using State = typename Reducer::state_type;
  using Part = State;
  using Record = State;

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

  KOKKOS_FORCEINLINE_FUNCTION static void publish(Record& record, State& /*shared*/, const Part& part) {
    record = part;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void absorb(const Reducer& reducer, Part& part, State& /*shared*/,
                                                 const Record& later) {
    reducer.merge(part, later);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void settle(State& shared, const Part& part) { shared = part; }
};

/// A thread keeps a few doubles whose sum is exact, and adds what they cannot hold to the team's accumulator.
/// Those are integer atomics, so their order does not matter. Most data never needs them, and then the teams
/// pass on only the doubles.
template <class Terms>
struct ThreadFold<ExactTotal<Terms>> {
  using Reducer = ExactTotal<Terms>;
  using State = typename Reducer::state_type;
  static constexpr int length = 3;
  struct Part {
    double sums[length];
  };
  struct Record {
    Part part;
    bool overflowed;
    /// Written only if it overflowed.
    State rest;
  };

  KOKKOS_FORCEINLINE_FUNCTION static Part start(const Reducer& /*reducer*/) { return {}; }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Reducer& /*reducer*/, Part& part, State& shared,
                                              const T& cell, std::int64_t /*position*/) {
    // Terms in range can neither overflow these sums nor leave a subnormal error.
    if (!Terms::in_range(cell)) return overflow<Terms>(shared, cell);
    for (int term = 0; term < Terms::count; ++term) add_term(part, shared, Terms::term(cell, term));
  }

  KOKKOS_FUNCTION static void merge(const Reducer& /*reducer*/, Part& part, State& shared,
                                    const Part& later) {
    for (const double sum : later.sums) add_term(part, shared, sum);
  }

  KOKKOS_FUNCTION static void publish(Record& record, State& shared, const Part& part) {
    record.part = part;
    record.overflowed = shared.must_carry();
    if (!shared.must_carry()) return;
    shared.carry();
    record.rest = shared;
  }

  KOKKOS_FUNCTION static void absorb(const Reducer& reducer, Part& part, State& shared, const Record& later) {
    merge(reducer, part, shared, later.part);
    if (later.overflowed) shared.template add<true>(later.rest);
  }

  KOKKOS_FUNCTION static void settle(State& shared, const Part& part) {
    if (shared.must_carry()) shared.carry();
    for (const double sum : part.sums) shared.add(sum);
  }

 private:
  /// Out of line, because it is rare and many times as long as the usual path.
  template <class Of, class T>
  __attribute__((noinline)) KOKKOS_FUNCTION static void overflow(State& shared, T cell) {
    Of::template add<true>(shared, cell);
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
    overflow<Values>(shared, term);
  }
};

template <class Projection, class Reducer>
struct ThreadFold<Projected<Projection, Reducer>> : ThreadFold<Reducer> {
  template <class T, class Position>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Reducer& reducer,
                                              typename ThreadFold<Reducer>::Part& part,
                                              typename Reducer::state_type& shared, const T& cell,
                                              const Position& position) {
    ThreadFold<Reducer>::add(reducer, part, shared, Projection::of(cell), position);
  }
};

template <std::size_t... I, class... Reducers>
struct ThreadFold<FusedReducers<std::index_sequence<I...>, Reducers...>> {
  using Reducer = Fused<Reducers...>;
  using State = typename Reducer::state_type;
  using Part = Pack<typename ThreadFold<Reducers>::Part...>;
  using Record = Pack<typename ThreadFold<Reducers>::Record...>;

  KOKKOS_FORCEINLINE_FUNCTION static Part start(const Reducer& fused) {
    return {{ThreadFold<Reducers>::start(item<I>(fused.parts))}...};
  }

  template <class T, class Position>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Reducer& fused, Part& part, State& shared, const T& cell,
                                              const Position& position) {
    (ThreadFold<Reducers>::add(item<I>(fused.parts), item<I>(part), item<I>(shared), cell, position), ...);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void merge(const Reducer& fused, Part& part, State& shared,
                                                const Part& later) {
    (ThreadFold<Reducers>::merge(item<I>(fused.parts), item<I>(part), item<I>(shared), item<I>(later)), ...);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void publish(Record& record, State& shared, const Part& part) {
    (ThreadFold<Reducers>::publish(item<I>(record), item<I>(shared), item<I>(part)), ...);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void absorb(const Reducer& fused, Part& part, State& shared,
                                                 const Record& later) {
    (ThreadFold<Reducers>::absorb(item<I>(fused.parts), item<I>(part), item<I>(shared), item<I>(later)), ...);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void settle(State& shared, const Part& part) {
    (ThreadFold<Reducers>::settle(item<I>(shared), item<I>(part)), ...);
  }
};

template <class Formula, class... Parts>
struct ThreadFold<Derived<Formula, Parts...>> : ThreadFold<Fused<Parts...>> {};

template <class Element, std::size_t Count>
struct ThreadFold<Replicated<Element, Count>> {
  using Reducer = Replicated<Element, Count>;
  using State = typename Reducer::state_type;
  using Fold = ThreadFold<Element>;
  using Part = Kokkos::Array<typename Fold::Part, Count>;
  using Record = Kokkos::Array<typename Fold::Record, Count>;

  KOKKOS_FORCEINLINE_FUNCTION static Part start(const Reducer& reducer) {
    Part part;
    for (std::size_t index = 0; index < Count; ++index) part[index] = Fold::start(reducer.element);
    return part;
  }

  template <class T, class Position>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Reducer& reducer, Part& part, State& shared,
                                              const T& cell, const Position& position) {
    for (std::size_t index = 0; index < Count; ++index)
      Fold::add(reducer.element, part[index], shared[index], element_of(cell, index), position);
  }

  KOKKOS_FUNCTION static void merge(const Reducer& reducer, Part& part, State& shared, const Part& later) {
    for (std::size_t index = 0; index < Count; ++index)
      Fold::merge(reducer.element, part[index], shared[index], later[index]);
  }

  KOKKOS_FUNCTION static void publish(Record& record, State& shared, const Part& part) {
    for (std::size_t index = 0; index < Count; ++index)
      Fold::publish(record[index], shared[index], part[index]);
  }

  KOKKOS_FUNCTION static void absorb(const Reducer& reducer, Part& part, State& shared, const Record& later) {
    for (std::size_t index = 0; index < Count; ++index)
      Fold::absorb(reducer.element, part[index], shared[index], later[index]);
  }

  KOKKOS_FUNCTION static void settle(State& shared, const Part& part) {
    for (std::size_t index = 0; index < Count; ++index) Fold::settle(shared[index], part[index]);
  }
};

}  // namespace blockfold::detail::team
