#pragma once

#include <cstddef>
#include <utility>

#include <blockfold/detail/host/fold/accumulator.hpp>
#include <blockfold/detail/host/load/columns.hpp>
#include <blockfold/detail/reducer/leaves.hpp>

namespace blockfold::detail::host {

/// The accumulators of all the leaves in a list.
template <class Leaves, class T, bool Several = HasParts<UnweightedType<T>> && !is_complex<UnweightedType<T>>,
          class Indices = std::make_index_sequence<Leaves::size>>
class Accumulators;

template <class... Leaves, class T, bool Several, std::size_t... I>
class Accumulators<List<Leaves...>, T, Several, std::index_sequence<I...>> {
  template <class Leaf>
  using Of = Accumulator<typename Leaf::type, typename Leaf::template CellType<T>, Several>;

 public:
  static constexpr Needs needs = (Of<Leaves>::needs | ...);

  template <class Root>
  explicit Accumulators(const Root& root) : all_{{Of<Leaves>(Leaves::reducer_in(root))}...} {}

  template <class Root>
  [[gnu::always_inline]] void add(const Root& root, std::ptrdiff_t lane, const T& cell, bool kept) {
    (item<I>(all_).add(Leaves::reducer_in(root), lane,
                       apply_projections(typename Leaves::projections{}, cell), kept),
     ...);
  }

  template <class Root>
  [[gnu::always_inline]] void collapse(const Root& root) {
    (item<I>(all_).collapse(Leaves::reducer_in(root)), ...);
  }

  /// Gives the tile's state to the aggregator of each leaf that has an accumulator.
  template <class Root, class Aggregators, class Cells>
  void deliver(const Root& root, Aggregators& aggregators, int count, int size, const Cells& cell_at) const {
    const auto one = [&]<class Leaf>(Leaf, const auto& accumulator, [[maybe_unused]] auto& aggregator) {
      [[maybe_unused]] const auto& reducer = Leaf::reducer_in(root);
      [[maybe_unused]] const auto projected = [&](int index) {
        return apply_projections(typename Leaf::projections{}, cell_at(index));
      };
      if constexpr (requires { accumulator.elements; }) {
        accumulator.deliver(reducer, aggregator, count, size, projected);
      } else if constexpr (!Of<Leaf>::needs.tile) {
        aggregator.add_state(reducer, accumulator.state(reducer, count, size, projected));
      }
    };
    (one(Leaves{}, item<I>(all_), item<I>(aggregators)), ...);
  }

  /// Adds the tile's state to one of the root's. Every leaf has an accumulator.
  template <class Root, class State, class Cells>
  void merge_into(const Root& root, State& state, int count, int size, const Cells& cell_at) const {
    const auto one = [&]<class Leaf>(Leaf, const auto& accumulator) {
      const auto& reducer = Leaf::reducer_in(root);
      const auto projected = [cell_at](int index) {
        return apply_projections(typename Leaf::projections{}, cell_at(index));
      };
      if constexpr (requires { accumulator.elements; }) {
        accumulator.merge_into(reducer, Leaf::state_in(state), count, size, projected);
      } else {
        reducer.merge(Leaf::state_in(state), accumulator.state(reducer, count, size, projected));
      }
    };
    (one(Leaves{}, item<I>(all_)), ...);
  }

 private:
  Pack<Of<Leaves>...> all_;
};

template <class Element, std::size_t Count, class T, bool Several>
  requires is_columnar<T>
struct Accumulator<Replicated<Element, Count>, T, Several> {
  using Reducer = Replicated<Element, Count>;
  using OfElement = Accumulators<LeavesOf<Element>, PartType<T, 0>, Several>;
  using All = std::make_index_sequence<Count>;
  static constexpr Needs needs = OfElement::needs;

  OfElement elements[Count];

  explicit Accumulator(const Reducer& reducer) : Accumulator(reducer.element, All{}) {}

  [[gnu::always_inline]] void add(const Reducer& reducer, std::ptrdiff_t lane, const T& cell, bool kept) {
    add(reducer.element, lane, cell, kept, All{});
  }

  [[gnu::always_inline]] void collapse(const Reducer& reducer) {
    for (OfElement& element : elements) element.collapse(reducer.element);
  }

  template <class Aggregator, class Cells>
  void deliver(const Reducer& reducer, Aggregator& aggregator, int count, int size,
               const Cells& cell_at) const {
    for (std::size_t n = 0; n < Count; ++n)
      elements[n].deliver(reducer.element, aggregator.elements[n], count, size, element_at(cell_at, n));
  }

  template <class Cells>
  void merge_into(const Reducer& reducer, typename Reducer::state_type& states, int count, int size,
                  const Cells& cell_at) const {
    for (std::size_t n = 0; n < Count; ++n)
      elements[n].merge_into(reducer.element, states[n], count, size, element_at(cell_at, n));
  }

 private:
  template <class Cells>
  static auto element_at(const Cells& cell_at, std::size_t n) {
    return [cell_at, n](int index) {
      const T cell = cell_at(index);
      return PartType<T, 0>(element_of(cell, n));
    };
  }

  template <std::size_t... I>
  Accumulator(const Element& element, std::index_sequence<I...> /*all*/)
      : elements{(static_cast<void>(I), OfElement(element))...} {}

  template <std::size_t... I>
  [[gnu::always_inline]] void add(const Element& element, std::ptrdiff_t lane, const T& cell, bool kept,
                                  std::index_sequence<I...> /*all*/) {
    (elements[I].add(element, lane, part_of<I>(cell), kept), ...);
  }
};

}  // namespace blockfold::detail::host
