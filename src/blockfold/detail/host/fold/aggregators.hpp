#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/detail/host/fold/accumulators.hpp>
#include <blockfold/detail/host/fold/comoment_aggregator.hpp>
#include <blockfold/detail/host/fold/exact_aggregator.hpp>
#include <blockfold/detail/host/fold/exact_moments.hpp>
#include <blockfold/detail/host/fold/hash_aggregator.hpp>
#include <blockfold/detail/host/fold/locating_aggregator.hpp>
#include <blockfold/detail/host/fold/shortlist_aggregator.hpp>
#include <blockfold/detail/host/fold/weighted_aggregator.hpp>
#include <blockfold/detail/host/load/derived_tile.hpp>
#include <blockfold/detail/reducer/leaves.hpp>
#include <blockfold/detail/support/pack.hpp>

namespace blockfold::detail::host {

/// Builds an aggregator in place, since some are large.
template <std::size_t I, class Reducer>
struct AggregatorSlot : Slot<I, Aggregator<Reducer>> {
  AggregatorSlot(const Reducer& reducer, std::int64_t first_tile)
      : Slot<I, Aggregator<Reducer>>{Aggregator<Reducer>(reducer, first_tile)} {}
};

/// The aggregators of all the leaves in a list. Those that have the same projections share a tile and its
/// summary.
template <class Leaves, class Indices = std::make_index_sequence<Leaves::size>>
class Aggregators;

template <class... Leaves, std::size_t... I>
class Aggregators<List<Leaves...>, std::index_sequence<I...>>
    : public AggregatorSlot<I, typename Leaves::type>... {
  template <class A, class B>
  static constexpr bool same_cells = std::is_same_v<typename A::projections, typename B::projections>;

  template <std::size_t Index, class Leaf>
  static constexpr std::size_t original = original_of<Index, Leaf, Leaves...>;

  template <bool Accumulated, class T, std::size_t Index, class Leaf>
  static constexpr bool takes_tile =
      original<Index, Leaf> == Index &&
      (!Accumulated ||
       Accumulator<typename Leaf::type, typename Leaf::template CellType<T>, false>::needs.tile);

 public:
  /// What the leaves want in the summary of the cells themselves.
  static constexpr unsigned wanted =
      ((Leaves::projections::size == 0 ? Aggregator<typename Leaves::type>::wanted : 0U) | ...);

  template <class Root>
  Aggregators(const Root& root, std::int64_t first_tile)
      : AggregatorSlot<I, typename Leaves::type>(Leaves::reducer_in(root), first_tile)... {}

  /// If `Accumulated`, the leaves that have an accumulator have had these cells. A `summary` of them is made
  /// unless there is one.
  template <bool Accumulated = false, class Root, class T, class Walk>
  void add(const Root& root, const Tile<T>& tile, const Walk& walk, const simd::Summary* summary = nullptr) {
    Served served{};
    (add_moments<I, Leaves>(tile, served), ...);
    (add_projected<Accumulated, I, Leaves>(root, tile, walk, summary, served), ...);
  }

  void close() { (item<I>(*this).close(), ...); }

  template <class Root>
  void append(const Root& root, const Aggregators& later) {
    (item<I>(*this).append(Leaves::reducer_in(root), item<I>(later)), ...);
  }

  template <class Root, class State>
  void store(const Root& root, State& state) {
    (item<original<I, Leaves>>(*this).store(Leaves::reducer_in(root), Leaves::state_in(state)), ...);
  }

 private:
  /// Which leaves have had the tile already.
  using Served = std::array<bool, sizeof...(I)>;

  template <std::size_t Index, class Lead, class T>
  void add_moments([[maybe_unused]] const Tile<T>& tile, [[maybe_unused]] Served& served) {
    if constexpr (is_exact_total<typename Lead::type> && original<Index, Lead> == Index) {
      using Moments = ExactMoments<T, Lead, Leaves...>;
      if constexpr (Moments::leads()) {
        simd::MomentSinks sinks;
        (set_sink<(original<I, Leaves> == I ? Moments::template of<Leaves> : nullptr)>(sinks, item<I>(*this),
                                                                                       served[I]),
         ...);
        if (Moments::add(tile, sinks))
          ((served[I] = served[I] || Moments::template of<Leaves> != nullptr), ...);
      }
    }
  }

  template <Moment Which, class AnyAggregator>
  static void set_sink([[maybe_unused]] simd::MomentSinks& sinks, [[maybe_unused]] AnyAggregator& aggregator,
                       [[maybe_unused]] bool served) {
    if constexpr (Which != nullptr) sinks.*Which = served ? simd::ExactSink{} : aggregator.sink();
  }

  /// For all the leaves that have the projections of `First`, if it is the first of them.
  template <bool Accumulated, std::size_t Index, class First, class Root, class T, class Walk>
  void add_projected([[maybe_unused]] const Root& root, [[maybe_unused]] const Tile<T>& tile,
                     [[maybe_unused]] const Walk& walk, [[maybe_unused]] const simd::Summary* given,
                     [[maybe_unused]] const Served& served) {
    if constexpr (first_of({(same_cells<First, Leaves> && takes_tile<Accumulated, T, I, Leaves>)...}) ==
                  Index) {
      if (((!same_cells<First, Leaves> || served[I]) && ...)) return;
      with_projected_tile(typename First::projections{}, tile, [&]<class U>(const Tile<U>& cells) {
        constexpr unsigned parts = ((same_cells<First, Leaves> && takes_tile<Accumulated, T, I, Leaves>
                                         ? Aggregator<typename Leaves::type>::wanted
                                         : 0U) |
                                    ...);
        simd::Summary summary;
        const bool ready = First::projections::size == 0 && given != nullptr;
        if constexpr (parts != 0) {
          if (!ready) simd::kernels<U>().summarise(&cells, parts, &summary);
        }
        const Step<U, Walk> step{cells, ready ? *given : summary, walk};
        (add_step<Accumulated, (same_cells<First, Leaves> && takes_tile<Accumulated, T, I, Leaves>)>(
             item<I>(*this), Leaves::reducer_in(root), step, served[I]),
         ...);
      });
    }
  }

  template <bool Accumulated, bool Takes, class AnyAggregator, class Reducer, class AnyStep>
  static void add_step([[maybe_unused]] AnyAggregator& aggregator, [[maybe_unused]] const Reducer& reducer,
                       [[maybe_unused]] const AnyStep& step, [[maybe_unused]] bool served) {
    if constexpr (Takes && requires { aggregator.elements; }) {
      aggregator.template add<Accumulated>(reducer, step);
    } else if constexpr (Takes) {
      if (!is_exact_total<Reducer> || !served) aggregator.add(reducer, step);
    }
  }
};

/// Each element makes a tile of its own.
template <class Element, std::size_t Count>
  requires(Count <= most_columns)
class Aggregator<Replicated<Element, Count>> {
  using Reducer = Replicated<Element, Count>;

 public:
  static constexpr unsigned wanted = 0;

  Aggregators<LeavesOf<Element>> elements[Count];

  Aggregator(const Reducer& reducer, std::int64_t first_tile)
      : Aggregator(reducer.element, first_tile, std::make_index_sequence<Count>{}) {}

  template <bool Accumulated, class T, class Walk>
  void add(const Reducer& reducer, const Step<T, Walk>& step) {
    for (std::size_t n = 0; n < Count; ++n) {
      with_element_tile(step.tile, n, [&](const auto& tile) {
        elements[n].template add<(Accumulated && is_columnar<T>)>(reducer.element, tile, step.walk);
      });
    }
  }

  void close() {
    for (auto& element : elements) element.close();
  }

  void append(const Reducer& reducer, const Aggregator& later) {
    for (std::size_t n = 0; n < Count; ++n) elements[n].append(reducer.element, later.elements[n]);
  }

  void store(const Reducer& reducer, typename Reducer::state_type& states) {
    for (std::size_t n = 0; n < Count; ++n) elements[n].store(reducer.element, states[n]);
  }

 private:
  template <std::size_t... I>
  Aggregator(const Element& element, std::int64_t first_tile, std::index_sequence<I...> /*all*/)
      : elements{Aggregators<LeavesOf<Element>>(element, (static_cast<void>(I), first_tile))...} {}
};

}  // namespace blockfold::detail::host
