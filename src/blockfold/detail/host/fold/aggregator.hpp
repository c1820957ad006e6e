#pragma once

#include <cstdint>
#include <type_traits>

#include <blockfold/detail/host/fold/pairwise.hpp>
#include <blockfold/detail/host/fold/scalar_fold.hpp>
#include <blockfold/detail/host/kernels/folds.hpp>
#include <blockfold/detail/host/load/tile.hpp>

// An `Aggregator` holds one reducer's progress through one thread's run of tiles. The thread calls `add` or
// `add_state` for each tile and then `close`; the caller's thread then appends the runs in order, and stores
// the state.

namespace blockfold::detail::host {

/// One tile, with all that the aggregators may know of it.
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
    const auto state = simd::Fold<Reducer>::state(step.tile, step.summary);
    if constexpr (std::is_base_of_v<simd::Checked, simd::Fold<Reducer>>) {
      if (!simd::Fold<Reducer>::is_right(state)) return fold_in_turn(reducer, step.tile, step.walk, 0);
    }
    return state;
  } else if constexpr (std::is_same_v<Reducer, Counting>) {
    return step.tile.size;
  } else if constexpr (requires { reducer.runs; }) {
    return {fold_scalar(reducer.runs, step.tile, step.walk), true};
  } else {
    return fold_scalar(reducer, step.tile, step.walk);
  }
}

/// For a reducer that rounds, tiles merge in a fixed tree.
template <class Reducer>
class TreeAggregator {
 public:
  static constexpr unsigned wanted = simd::Fold<Reducer>::wanted;

  TreeAggregator(const Reducer& /*reducer*/, std::int64_t first_tile) : tree_(first_tile) {}

  template <class Step>
  void add(const Reducer& reducer, const Step& step) {
    add_state(reducer, fold_tile(reducer, step));
  }

  void add_state(const Reducer& reducer, const typename Reducer::state_type& tile) {
    tree_.push(reducer, tile);
  }

  static void close() {}
  void append(const Reducer& reducer, const TreeAggregator& later) { tree_.append(reducer, later.tree_); }
  void store(const Reducer& reducer, typename Reducer::state_type& total) { total = tree_.collapse(reducer); }

 private:
  Pairwise<typename Reducer::state_type> tree_;
};

template <class Reducer>
class Aggregator : public TreeAggregator<Reducer> {
 public:
  using TreeAggregator<Reducer>::TreeAggregator;
};

/// For a reducer that does not round, one running state will do.
template <class Reducer>
struct RunningAggregator {
  typename Reducer::state_type state;

  RunningAggregator(const Reducer& reducer, std::int64_t /*first_tile*/) : state(reducer.identity()) {}

  void add_state(const Reducer& reducer, const typename Reducer::state_type& tile) {
    reducer.merge(state, tile);
  }
  static void close() {}
  void append(const Reducer& reducer, const RunningAggregator& later) { reducer.merge(state, later.state); }
  void store(const Reducer& /*reducer*/, typename Reducer::state_type& total) const { total = state; }
};

template <class Reducer>
  requires(!Reducer::rounds)
class Aggregator<Reducer> : public RunningAggregator<Reducer> {
 public:
  static constexpr unsigned wanted = simd::Fold<Reducer>::wanted;

  using RunningAggregator<Reducer>::RunningAggregator;

  template <class Step>
  void add(const Reducer& reducer, const Step& step) {
    this->add_state(reducer, fold_tile(reducer, step));
  }
};

}  // namespace blockfold::detail::host
