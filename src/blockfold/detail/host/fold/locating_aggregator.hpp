#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <blockfold/detail/host/fold/aggregator.hpp>
#include <blockfold/detail/host/load/derived_tile.hpp>
#include <blockfold/reducer/health.hpp>
#include <blockfold/reducer/matching.hpp>
#include <blockfold/reducer/require_finite.hpp>

// The aggregators of the reducers that give a cell's place.

namespace blockfold::detail::host {

/// Merges the candidates in a tile that may win a tie. `next(from)` is the index of one, or the tile's size.
template <class Reducer, class Step, class Matches, class Next, class Key>
void merge_candidates(const Reducer& reducer, typename Reducer::state_type& best, const Step& step, int index,
                      const Matches& matches, const Next& next, const Key& key_at) {
  while (index < step.tile.size) {
    const std::int64_t place = step.tile.place(index);
    const auto position = step.walk.position(place);
    Reducer::merge(best, {key_at(index), reducer.sites.site_of(position)});
    if (step.walk.in_order()) return;
    const int end = step.tile.count_before(step.walk.stretch_end(place));
    if constexpr (std::remove_cvref_t<decltype(step.walk)>::crosses_blocks) {
      // Searching for each of many ties would cost more than testing every cell.
      while (++index < end) {
        if (!matches(index)) continue;
        auto other = position;
        other.cell[0] += static_cast<int>(step.tile.place(index) - place);
        Reducer::merge(best, {key_at(index), reducer.sites.site_of(other)});
      }
    }
    // The first match in any later stretch may come earlier.
    index = next(end);
  }
}

/// `ArgMin` and `ArgMax` fold a tile as `Min` and `Max` do, and search it only if it can win.
template <class N, End Which, class Sites>
class Aggregator<LocatedExtremum<N, Which, Sites>>
    : public RunningAggregator<LocatedExtremum<N, Which, Sites>> {
  using Reducer = LocatedExtremum<N, Which, Sites>;
  using T = typename N::element;
  using Order = typename Reducer::Order;
  using Plain = Builtin<std::conditional_t<Which == End::least, Min, Max>, N>;

 public:
  static constexpr unsigned wanted = simd::Fold<Plain>::wanted;

  using RunningAggregator<Reducer>::RunningAggregator;

  template <class Walk>
  void add(const Reducer& reducer, const Step<T, Walk>& step) {
    const auto key = fold_tile(Plain{}, step);
    const auto& best = this->state;
    if (Order::beats(best.key, key)) return;
    if (step.walk.in_order() && Reducer::found(best) && !Order::beats(key, best.key)) return;
    if (step.tile.size > 0) search(reducer, step, key);
  }

 private:
  template <class Walk>
  void search(const Reducer& reducer, const Step<T, Walk>& step, typename Order::key_type key) {
    const auto matches = [&](int index) { return !Order::beats(key, Order::key(N::read(step.tile[index]))); };
    const auto next = [&](int from) {
      if constexpr (simd::HasFold<Plain>) {
        return simd::kernels<T>().locate(step.tile, simd::Fold<Plain>::extreme(step.summary), from);
      } else {
        while (from < step.tile.size && !matches(from)) ++from;
        return from;
      }
    };
    // If the caller flushes subnormals to zero, the extreme may be a zero that no cell holds.
    const int first = next(0);
    merge_candidates(reducer, this->state, step, first == step.tile.size ? 0 : first, matches, next,
                     [key](int /*index*/) { return key; });
  }
};

/// A tile whose sum is finite has no cell that meets such a condition.
template <class Condition, class T>
concept SeeksFlaws =
    BLOCKFOLD_HAS_HIGHWAY == 1 && Ieee<T> &&
    OneOf<Condition, NotFinite<T>, Flawed<T, Flaw::nan>, Flawed<T, Flaw::infinity>, Flawed<T, Flaw::either>>;

template <bool OnHost, class Condition, class T, class Sites>
class Aggregator<FirstMatch<OnHost, Condition, T, Sites>>
    : public RunningAggregator<FirstMatch<OnHost, Condition, T, Sites>> {
  using Reducer = FirstMatch<OnHost, Condition, T, Sites>;
  static constexpr bool screened = SeeksFlaws<Condition, T>;

 public:
  static constexpr unsigned wanted = screened ? simd::want_sum : 0;

  using RunningAggregator<Reducer>::RunningAggregator;

  template <class Walk>
  void add(const Reducer& reducer, const Step<T, Walk>& step) {
    const int size = step.tile.size;
    if (screened && (size == 0 || is_finite(step.summary.sum))) return;
    TileBuffer<char> flags;
    transform(step.tile, flags, [&](const T& cell) { return static_cast<char>(reducer.matches(cell)); });
    const auto next = [&](int from) {
      const auto* const match =
          static_cast<const std::byte*>(std::memchr(flags.bytes + from, 1, size - from));
      return match != nullptr ? static_cast<int>(match - flags.bytes) : size;
    };
    const auto matches = [&](int index) { return flags.bytes[index] != std::byte{0}; };
    merge_candidates(reducer, this->state, step, next(0), matches, next,
                     [&](int index) { return step.tile[index]; });
  }
};

/// The counts of `Health` skip such tiles too.
template <bool OnHost, class T, Flaw Which>
  requires SeeksFlaws<Flawed<T, Which>, T>
class Aggregator<Matching<OnHost, Flawed<T, Which>>>
    : public RunningAggregator<Matching<OnHost, Flawed<T, Which>>> {
  using Reducer = Matching<OnHost, Flawed<T, Which>>;

 public:
  static constexpr unsigned wanted = simd::want_sum;

  using RunningAggregator<Reducer>::RunningAggregator;

  template <class Walk>
  void add(const Reducer& reducer, const Step<T, Walk>& step) {
    if (!is_finite(step.summary.sum)) this->add_state(reducer, fold_tile(reducer, step));
  }
};

}  // namespace blockfold::detail::host
