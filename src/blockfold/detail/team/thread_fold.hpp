#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <utility>

#include <blockfold/detail/reducer/compound.hpp>
#include <blockfold/detail/support/pack.hpp>
#include <blockfold/detail/team/leaf_fold.hpp>

// The operations of leaf_fold.hpp, for a whole tree of reducers.

namespace blockfold::detail::team {

/// Its parts, records and compact states have the shape of the reducer's state. `each(reducer, operation,
/// trees...)` calls `operation(fold, leaf, items...)` for each leaf, with that leaf's item of each tree.
template <class Reducer>
struct FoldTree : LeafFold<Reducer> {
  template <class Operation, class... Trees>
  KOKKOS_FORCEINLINE_FUNCTION static void each(const Reducer& reducer, const Operation& operation,
                                               Trees&... trees) {
    operation(LeafFold<Reducer>{}, reducer, trees...);
  }
};

template <class Projection, class Reducer>
struct FoldTree<Projected<Projection, Reducer>> : FoldTree<Reducer> {
  template <class Shared, class T, class Position>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Reducer& reducer, typename FoldTree<Reducer>::Part& part,
                                              Shared& shared, const T& cell, const Position& position) {
    FoldTree<Reducer>::add(reducer, part, shared, Projection::of(cell), position);
  }
};

template <std::size_t... I, class... Reducers>
struct FoldTree<FusedReducers<std::index_sequence<I...>, Reducers...>> {
  using Reducer = Fused<Reducers...>;
  using Part = Pack<typename FoldTree<Reducers>::Part...>;
  using Record = Pack<typename FoldTree<Reducers>::Record...>;
  using Compact = Pack<typename FoldTree<Reducers>::Compact...>;
  static constexpr bool spills = (FoldTree<Reducers>::spills || ...);
  static constexpr bool atomic = (FoldTree<Reducers>::atomic && ...);

  KOKKOS_FORCEINLINE_FUNCTION static Part start(const Reducer& fused) {
    return {{FoldTree<Reducers>::start(item<I>(fused.parts))}...};
  }

  template <class Shared, class T, class Position>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Reducer& fused, Part& part, Shared& shared, const T& cell,
                                              const Position& position) {
    (FoldTree<Reducers>::add(item<I>(fused.parts), item<I>(part), item<I>(shared), cell, position), ...);
  }

  template <class Operation, class... Trees>
  KOKKOS_FORCEINLINE_FUNCTION static void each(const Reducer& fused, const Operation& operation,
                                               Trees&... trees) {
    (each_within<I>(fused, operation, trees...), ...);
  }

 private:
  template <std::size_t Which, class Operation, class... Trees>
  KOKKOS_FORCEINLINE_FUNCTION static void each_within(const Reducer& fused, const Operation& operation,
                                                      Trees&... trees) {
    FoldTree<PartOf<Reducer, Which>>::each(item<Which>(fused.parts), operation, item<Which>(trees)...);
  }
};

template <class Formula, class... Parts>
struct FoldTree<Derived<Formula, Parts...>> : FoldTree<Fused<Parts...>> {};

template <class Element, std::size_t Count>
struct FoldTree<Replicated<Element, Count>> {
  using Reducer = Replicated<Element, Count>;
  using Inner = FoldTree<Element>;
  using Part = Kokkos::Array<typename Inner::Part, Count>;
  using Record = Kokkos::Array<typename Inner::Record, Count>;
  using Compact = Kokkos::Array<typename Inner::Compact, Count>;
  static constexpr bool spills = Inner::spills;
  static constexpr bool atomic = Inner::atomic;

  KOKKOS_FORCEINLINE_FUNCTION static Part start(const Reducer& reducer) {
    Part part;
    for (std::size_t index = 0; index < Count; ++index) part[index] = Inner::start(reducer.element);
    return part;
  }

  template <class Shared, class T, class Position>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Reducer& reducer, Part& part, Shared& shared,
                                              const T& cell, const Position& position) {
    for (std::size_t index = 0; index < Count; ++index)
      Inner::add(reducer.element, part[index], shared[index], element_of(cell, index), position);
  }

  template <class Operation, class... Trees>
  KOKKOS_FORCEINLINE_FUNCTION static void each(const Reducer& reducer, const Operation& operation,
                                               Trees&... trees) {
    for (std::size_t index = 0; index < Count; ++index)
      Inner::each(reducer.element, operation, trees[index]...);
  }
};

template <class Reducer>
struct ThreadFold : FoldTree<Reducer> {
  using Tree = FoldTree<Reducer>;
  using State = typename Reducer::state_type;
  using Part = typename Tree::Part;
  using Record = typename Tree::Record;
  using Compact = typename Tree::Compact;

  KOKKOS_FORCEINLINE_FUNCTION static void merge(const Reducer& reducer, Part& part, State& shared,
                                                const Part& later) {
    Tree::each(reducer, [](auto leaf, auto&... items) { leaf.merge(items...); }, part, shared, later);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void join(const Reducer& reducer, Part& part, State& shared,
                                               const State& other) {
    Tree::each(reducer, [](auto leaf, auto&... items) { leaf.join(items...); }, part, shared, other);
  }

  template <class Shared>
  KOKKOS_FORCEINLINE_FUNCTION static void flush(const Reducer& reducer, Shared& shared, const Part& part) {
    Tree::each(reducer, [](auto leaf, auto&... items) { leaf.flush(items...); }, shared, part);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void publish(const Reducer& reducer, Record& record, State& shared,
                                                  const Part& part) {
    Tree::each(reducer, [](auto leaf, auto&... items) { leaf.publish(items...); }, record, shared, part);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void absorb(const Reducer& reducer, Part& part, State& shared,
                                                 const Record& later) {
    Tree::each(reducer, [](auto leaf, auto&... items) { leaf.absorb(items...); }, part, shared, later);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void settle(const Reducer& reducer, State& shared, const Part& part) {
    Tree::each(reducer, [](auto leaf, auto&... items) { leaf.settle(items...); }, shared, part);
  }

  KOKKOS_FUNCTION static void clear(const Reducer& reducer, Compact& compact) {
    Tree::each(reducer, [](auto leaf, auto&... items) { leaf.clear(items...); }, compact);
  }

  KOKKOS_FUNCTION static bool expand(const Reducer& reducer, State& state, const Compact& compact) {
    bool whole = true;
    Tree::each(
        reducer, [&whole](auto leaf, auto&... items) { whole &= leaf.expand(items...); }, state, compact);
    return whole;
  }
};

}  // namespace blockfold::detail::team
