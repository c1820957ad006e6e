#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <blockfold/detail/host/fold/aggregator.hpp>
#include <blockfold/detail/host/kernels/search_kernels.hpp>
#include <blockfold/detail/reducer/shortlist.hpp>
#include <blockfold/reducer/extrema.hpp>

namespace blockfold::detail::host {

/// `Largest` and `Smallest` fold a tile as `Max` and `Min` do, and search it only if its extreme can get onto
/// the list.
template <class N, End Which, class Sites, int K>
class Aggregator<Shortlist<LocatedExtremum<N, Which, Sites>, K>>
    : public RunningAggregator<Shortlist<LocatedExtremum<N, Which, Sites>, K>> {
  using Single = LocatedExtremum<N, Which, Sites>;
  using Reducer = Shortlist<Single, K>;
  using T = typename N::element;
  using Order = typename Single::Order;
  using Key = typename Order::key_type;
  using Plain = Builtin<std::conditional_t<Which == End::least, Min, Max>, N>;

 public:
  static constexpr unsigned wanted = simd::Fold<Plain>::wanted;

  using RunningAggregator<Reducer>::RunningAggregator;

  template <class Walk>
  void add(const Reducer& reducer, const Step<T, Walk>& step) {
    const Key extreme = fold_tile(Plain{}, step);
    const auto& last = this->state[K - 1];
    if (step.tile.size == 0 || Order::beats(last.key, extreme)) return;
    if (step.walk.in_order() && Single::found(last) && !Order::beats(extreme, last.key)) return;
    search(reducer, step, extreme);
  }

 private:
  template <class Walk>
  [[gnu::noinline]] void search(const Reducer& reducer, const Step<T, Walk>& step, Key extreme) {
    const Tile<T>& tile = step.tile;
    const auto& last = this->state[K - 1];
    Key bound = last.key;
    int index = 0;
    // Rising values would each get onto the list in turn. But none can stay that is worse than all of the `K`
    // around the extreme, and those are best taken first.
    int begin = 0;
    int end = 0;
    if (tile.size >= K && Order::beats(extreme, this->state[0].key)) {
      begin = std::clamp(next(step, extreme, 0) - K / 2, 0, tile.size - K);
      end = begin + K;
      take_run(reducer, step, begin);
      bound = last.key;
    }
    while ((index = next(step, bound, index)) < tile.size) {
      if (index >= begin && index < end) {
        index = end;
      } else if (Reducer::offer(this->state, entry_at(reducer, step, index))) {
        bound = last.key;
        ++index;
      } else if (Walk::crosses_blocks || Order::beats(extreme, bound)) {
        ++index;
      } else if (step.walk.in_order()) {
        return;
      } else {
        // Only ties are left, and the rest of this stretch loses them too.
        index = tile.count_before(step.walk.stretch_end(tile.place(index)));
      }
    }
  }

  /// Takes in the `K` values from `begin` on, from the better end, so that sorting a slope moves none.
  template <class Walk>
  void take_run(const Reducer& reducer, const Step<T, Walk>& step, int begin) {
    const bool rising =
        Order::beats(Single::key_of(step.tile[begin + K - 1]), Single::key_of(step.tile[begin]));
    typename Reducer::state_type run;
    for (int size = 0; size < K; ++size) {
      const auto entry = entry_at(reducer, step, begin + (rising ? K - 1 - size : size));
      int index = size;
      for (; index > 0 && Single::displaces(entry, run[index - 1]); --index) run[index] = run[index - 1];
      run[index] = entry;
    }
    Reducer::merge(this->state, run);
  }

  template <class Walk>
  static typename Single::state_type entry_at(const Reducer& reducer, const Step<T, Walk>& step, int index) {
    return {Single::key_of(step.tile[index]),
            reducer.single.sites.site_of(step.walk.position(step.tile.place(index)))};
  }

  /// The first value from `from` on that the bound does not beat, or the tile's size.
  template <class Walk>
  static int next(const Step<T, Walk>& step, Key bound, int from) {
    for (; from < step.tile.size; ++from) {
      if constexpr (simd::HasFold<Plain>) {
        from = simd::skip_to_bound<T>(
            {&step.tile, &simd::Fold<Plain>::extreme(step.summary), Which == End::least}, Order::value(bound),
            from);
        if (from == step.tile.size) break;
      }
      if (!Order::beats(bound, Single::key_of(step.tile[from]))) break;
    }
    return from;
  }
};

}  // namespace blockfold::detail::host
