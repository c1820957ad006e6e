#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <blockfold/engine/host/pairwise.hpp>
#include <blockfold/engine/host/scalar_fold.hpp>
#include <blockfold/engine/host/tile.hpp>
#include <blockfold/engine/simd/folds.hpp>

// A `Folder` holds one reducer's progress through one thread's run of tiles. The thread calls `add` for each
// tile and then `close`; the caller's thread then appends the runs in order, and stores the state.

namespace blockfold::detail::host {

/// One tile, with all that the folders may know of it.
template <class T, class Walk>
struct Step {
  const Tile<T>& tile;
  const simd::Summary& summary;
  const Walk& walk;
};

template <class Reducer, class Step>
typename Reducer::state_type fold_tile(const Reducer& reducer, const Step& step) {
  if (step.tile.size == 0) return reducer.identity();
  if constexpr (simd::HasFold<Reducer>) {
    return simd::Fold<Reducer>::state(step.tile, step.summary);
  } else if constexpr (std::is_same_v<Reducer, Counting>) {
    return step.tile.size;
  } else if constexpr (requires { reducer.runs; }) {
    return {fold_scalar(reducer.runs, step.tile), true};
  } else {
    return fold_scalar(reducer, step.tile);
  }
}

/// For a reducer that rounds, tiles merge in a fixed tree.
template <class Reducer>
class TreeFolder {
 public:
  static constexpr unsigned wanted = simd::Fold<Reducer>::wanted;

  TreeFolder(const Reducer& /*reducer*/, std::int64_t first_tile) : tree_(first_tile) {}

  template <class Step>
  void add(const Reducer& reducer, const Step& step) {
    add_state(reducer, fold_tile(reducer, step));
  }

  void add_state(const Reducer& reducer, const typename Reducer::state_type& tile) {
    tree_.push(reducer, tile);
  }

  static void close() {}
  void append(const Reducer& reducer, const TreeFolder& later) { tree_.append(reducer, later.tree_); }
  void store(const Reducer& reducer, typename Reducer::state_type& total) { total = tree_.collapse(reducer); }

 private:
  Pairwise<typename Reducer::state_type> tree_;
};

template <class Reducer>
class Folder : public TreeFolder<Reducer> {
 public:
  using TreeFolder<Reducer>::TreeFolder;
};

/// For the others, one running state will do.
template <class Reducer>
struct RunningFolder {
  typename Reducer::state_type state;

  RunningFolder(const Reducer& reducer, std::int64_t /*first_tile*/) : state(reducer.identity()) {}

  static void close() {}
  void append(const Reducer& reducer, const RunningFolder& later) { reducer.merge(state, later.state); }
  void store(const Reducer& /*reducer*/, typename Reducer::state_type& total) const { total = state; }
};

template <class Reducer>
  requires(!Reducer::rounds && !Locating<Reducer>)
class Folder<Reducer> : public RunningFolder<Reducer> {
 public:
  static constexpr unsigned wanted = simd::Fold<Reducer>::wanted;

  using RunningFolder<Reducer>::RunningFolder;

  template <class Step>
  void add(const Reducer& reducer, const Step& step) {
    reducer.merge(this->state, fold_tile(reducer, step));
  }
};

/// `ArgMin` and `ArgMax` fold a tile as `Min` and `Max` do, and search it only if it can win.
template <Locating Reducer>
class Folder<Reducer> : public RunningFolder<Reducer> {
  using N = typename Reducer::numbers;
  using T = typename N::element;
  using Order = typename Reducer::Order;
  using Plain = Builtin<std::conditional_t<Reducer::end == End::least, Min, Max>, N>;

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
    const Tile<T>& tile = step.tile;
    // If the caller flushes subnormals to zero, the extreme may be a zero that no cell holds.
    int index = locate(step, key, 0);
    if (index == tile.size) index = 0;
    for (; index < tile.size; index = locate(step, key, index)) {
      const std::int64_t place = tile.place(index);
      Reducer::merge(this->state, {key, reducer.sites.site_of(step.walk.position(place))});
      if (step.walk.in_order()) return;
      // The first match in any later stretch may come earlier.
      const auto offset = std::min<std::int64_t>(step.walk.stretch_end(place) - tile.first, max_tile_cells);
      index = static_cast<int>(tile.offsets == nullptr
                                   ? std::min<std::int64_t>(offset, tile.size)
                                   : std::lower_bound(tile.offsets, tile.offsets + tile.size, offset) -
                                         tile.offsets);
    }
  }

  template <class Walk>
  static int locate(const Step<T, Walk>& step, [[maybe_unused]] typename Order::key_type key, int from) {
    if constexpr (simd::HasFold<Plain>) {
      return simd::kernels<T>().locate(step.tile, simd::Fold<Plain>::extreme(step.summary), from);
    } else {
      while (from < step.tile.size && Order::beats(key, Order::key(N::read(step.tile[from])))) ++from;
      return from;
    }
  }
};

}  // namespace blockfold::detail::host
