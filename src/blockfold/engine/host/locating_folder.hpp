#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <blockfold/engine/host/compound_folder.hpp>
#include <blockfold/reducer/health.hpp>
#include <blockfold/reducer/matching.hpp>
#include <blockfold/reducer/require_finite.hpp>

// The folders of the reducers that give a cell's place.

namespace blockfold::detail::host {

/// Merges the first candidate of each stretch in a tile. `next(from)` is the index of one, or the tile's
/// size.
template <class Reducer, class Step, class Next, class Key>
void merge_candidates(const Reducer& reducer, typename Reducer::state_type& best, const Step& step, int index,
                      const Next& next, const Key& key_at) {
  while (index < step.tile.size) {
    const std::int64_t place = step.tile.place(index);
    Reducer::merge(best, {key_at(index), reducer.sites.site_of(step.walk.position(place))});
    if (step.walk.in_order()) return;
    // The first match in any later stretch may come earlier.
    index = next(step.tile.count_before(step.walk.stretch_end(place)));
  }
}

/// `ArgMin` and `ArgMax` fold a tile as `Min` and `Max` do, and search it only if it can win.
template <class N, End Which, class Sites>
class Folder<LocatedExtremum<N, Which, Sites>> : public RunningFolder<LocatedExtremum<N, Which, Sites>> {
  using Reducer = LocatedExtremum<N, Which, Sites>;
  using T = typename N::element;
  using Order = typename Reducer::Order;
  using Plain = Builtin<std::conditional_t<Which == End::least, Min, Max>, N>;

 public:
  static constexpr unsigned wanted = simd::Fold<Plain>::wanted;

  using RunningFolder<Reducer>::RunningFolder;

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
    const auto next = [&](int from) {
      if constexpr (simd::HasFold<Plain>) {
        return simd::kernels<T>().locate(step.tile, simd::Fold<Plain>::extreme(step.summary), from);
      } else {
        while (from < step.tile.size && Order::beats(key, Order::key(N::read(step.tile[from])))) ++from;
        return from;
      }
    };
    // If the caller flushes subnormals to zero, the extreme may be a zero that no cell holds.
    const int first = next(0);
    merge_candidates(reducer, this->state, step, first == step.tile.size ? 0 : first, next,
                     [key](int /*index*/) { return key; });
  }
};

template <bool OnHost, class Condition, class T, class Sites>
class Folder<FirstMatch<OnHost, Condition, T, Sites>>
    : public RunningFolder<FirstMatch<OnHost, Condition, T, Sites>> {
  using Reducer = FirstMatch<OnHost, Condition, T, Sites>;
  /// A tile whose sum is finite has no flaw.
  static constexpr bool screened = SeeksFlaw<Reducer>::value && BLOCKFOLD_HAS_HIGHWAY == 1;

 public:
  static constexpr unsigned wanted = screened ? simd::want_sum : 0;

  using RunningFolder<Reducer>::RunningFolder;

  template <class Walk>
  void add(const Reducer& reducer, const Step<T, Walk>& step) {
    const int size = step.tile.size;
    if (screened && (size == 0 || is_finite(step.summary.sum))) return;
    TileBuffer<char> flags;
    transform(step.tile, flags.cursor(),
              [&](const T& cell) { return static_cast<char>(reducer.matches(cell)); });
    const auto next = [&](int from) {
      const auto* const match =
          static_cast<const std::byte*>(std::memchr(flags.bytes + from, 1, size - from));
      return match != nullptr ? static_cast<int>(match - flags.bytes) : size;
    };
    merge_candidates(reducer, this->state, step, next(0), next, [&](int index) { return step.tile[index]; });
  }
};

/// `Health` skips such tiles too.
template <bool OnHost, class T, class... Rest>
  requires Ieee<T> && simd::Compiled<Numbers<T>>
class Folder<Derived<ReportHealth, Matching<OnHost, Flawed<T, Flaw::nan>>, Rest...>>
    : public AllFolders<Fused<Matching<OnHost, Flawed<T, Flaw::nan>>, Rest...>> {
  using Fusion = Fused<Matching<OnHost, Flawed<T, Flaw::nan>>, Rest...>;
  using Base = AllFolders<Fusion>;

 public:
  static constexpr unsigned wanted = simd::want_sum;

  using Base::Base;

  template <class Walk>
  void add(const Fusion& fusion, const Step<T, Walk>& step) {
    if (step.tile.size > 0 && !is_finite(step.summary.sum)) Base::add(fusion, step);
  }
};

}  // namespace blockfold::detail::host
