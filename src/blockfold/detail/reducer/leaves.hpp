#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <blockfold/detail/reducer/compound.hpp>
#include <blockfold/detail/reducer/moderate.hpp>

// A reducer's tree as a flat list, so that its users need not know how reducers are combined. A `Replicated`
// counts as one leaf, because it may have thousands of elements.

namespace blockfold::detail {

template <class... Ts>
struct List {
  static constexpr std::size_t size = sizeof...(Ts);

  template <class... Us>
  constexpr List<Ts..., Us...> operator+(List<Us...> /*more*/) const {
    return {};
  }
};

template <class Cell>
[[gnu::always_inline]] inline auto apply_projections(List<> /*none*/, const Cell& cell) {
  return cell;
}

template <class First, class... Rest, class Cell>
[[gnu::always_inline]] inline auto apply_projections(List<First, Rest...> /*all*/, const Cell& cell) {
  return apply_projections(List<Rest...>{}, First::of(cell));
}

/// A reducer that the `Path` of part numbers leads to. It gets each cell through the `Projections`.
template <class Reducer, class Projections, std::size_t... Path>
struct Leaf {
  using type = Reducer;
  using projections = Projections;

  template <class Cell>
  using CellType = decltype(apply_projections(Projections{}, std::declval<const Cell&>()));

  template <class Root>
  [[gnu::always_inline]] static const Reducer& reducer_in(const Root& root) {
    return part<Path...>(root);
  }

  template <class State>
  [[gnu::always_inline]] static auto& state_in(State& root) {
    return state<Path...>(root);
  }

 private:
  template <std::size_t... None, class Node>
    requires(sizeof...(None) == 0)
  [[gnu::always_inline]] static const Node& part(const Node& node) {
    return node;  // NOLINT(bugprone-return-const-ref-from-parameter): it is part of the root.
  }

  template <std::size_t First, std::size_t... Rest, class Node>
  [[gnu::always_inline]] static const auto& part(const Node& node) {
    return part<Rest...>(item<First>(node.parts));
  }

  template <std::size_t... None, class State>
    requires(sizeof...(None) == 0)
  static State& state(State& node) {
    return node;
  }

  template <std::size_t First, std::size_t... Rest, class State>
  static auto& state(State& node) {
    return state<Rest...>(item<First>(node));
  }
};

template <class Reducer, class Projections = List<>, std::size_t... Path>
constexpr auto list_leaves() {
  if constexpr (IsProjected<Reducer>) {
    return list_leaves<typename Reducer::inner_type,
                       decltype(Projections{} + List<typename Reducer::projection>{}), Path...>();
  } else if constexpr (IsFused<Reducer>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (list_leaves<PartOf<Reducer, I>, Projections, Path..., I>() + ...);
    }(typename Reducer::places{});
  } else {
    return List<Leaf<Reducer, Projections, Path...>>{};
  }
}

template <class Reducer>
using LeavesOf = decltype(list_leaves<Reducer>());

/// Those of the parts `I` of a fused reducer.
template <class Fusion, std::size_t... I>
using LeavesAt = decltype((list_leaves<PartOf<Fusion, I>, List<>, I>() + ...));

/// Whether `Test<Leaf>::value` holds for any leaf, or for any within a `Replicated` one.
template <template <class> class Test, class Reducer>
constexpr bool any_leaf() {
  if constexpr (IsReplicated<Reducer>) {
    return any_leaf<Test, decltype(Reducer::element)>();
  } else if constexpr (IsProjected<Reducer> || IsFused<Reducer>) {
    return []<class... Leaves>(List<Leaves...>) {
      return (any_leaf<Test, typename Leaves::type>() || ...);
    }(LeavesOf<Reducer>{});
  } else {
    return Test<Reducer>::value;
  }
}

// A concept, because icpx 2025 evaluates a requirement within `Test` before it knows the leaf.
template <class Leaf, Hazard Kind>
concept HasHazard = Leaf::hazard == Kind;

template <Hazard Kind>
struct Risks {
  template <class Leaf>
  using Test = std::bool_constant<HasHazard<Leaf, Kind>>;
};

/// The worst that any leaf checks for.
template <class Reducer>
inline constexpr Hazard hazard_of =
    any_leaf<Risks<Hazard::overflow_and_underflow>::Test, Reducer>() ? Hazard::overflow_and_underflow
    : any_leaf<Risks<Hazard::overflow>::Test, Reducer>()             ? Hazard::overflow
                                                                     : Hazard::none;

}  // namespace blockfold::detail
