#pragma once

#include <blockfold/detail/host/dispatch.hpp>
#include <blockfold/detail/host/fold/aggregator.hpp>
#include <blockfold/detail/reducer/comoments.hpp>

// A covariance folds a tile in lanes about one pair of pivots, and by its own `add` if the sums show that the
// cells were too extreme for that.

namespace blockfold::detail::host {

template <class Reducer>
struct ComomentLoop {
  using Real = typename Reducer::Real;
  static constexpr int lanes = 8;

  /// Fills in the sums, which come with their pivots.
  template <class T>
  [[gnu::always_inline]] static void run(int size, const Tile<T>& tile, typename Reducer::Sums& sums) {
    const auto cells = tile.columns;
    const Real x = sums.x.pivot;
    const Real y = sums.y.pivot;
    Real totals[6][lanes] = {};
    const auto take = [&](int index, int lane) __attribute__((always_inline)) {
      const T cell = cells[index];
      const Real weight = Reducer::Pair::weight(cell);
      const Real dx = Reducer::template deviation<0>(cell, x);
      const Real dy = Reducer::template deviation<1>(cell, y);
      totals[0][lane] += weight * dx;
      totals[1][lane] += weight * dx * dx;
      totals[2][lane] += weight * dy;
      totals[3][lane] += weight * dy * dy;
      totals[4][lane] += weight * dx * dy;
      if constexpr (is_weighted<T>) totals[5][lane] += weight;
    };
    int done = 0;
    for (; done + lanes <= size; done += lanes) {
      BLOCKFOLD_UNROLL(2)
      for (int lane = 0; lane < lanes; ++lane) take(done + lane, lane);
    }
    for (int lane = 0; done + lane < size; ++lane) take(done + lane, lane);
    for (auto& total : totals) {
      for (int lane = 1; lane < lanes; ++lane) total[0] += total[lane];
    }
    const Real weight = is_weighted<T> ? totals[5][0] : static_cast<Real>(size);
    sums = {{x, totals[0][0], totals[1][0], weight}, {y, totals[2][0], totals[3][0], weight}, totals[4][0]};
  }
};

template <class T>
  requires is_columnar<T>
class Aggregator<JointSpread<T>> : public TreeAggregator<JointSpread<T>> {
  using Reducer = JointSpread<T>;
  using Real = typename Reducer::Real;

 public:
  using TreeAggregator<Reducer>::TreeAggregator;

  template <class Walk>
  void add(const Reducer& reducer, const Step<T, Walk>& step) {
    const Tile<T>& tile = step.tile;
    if (tile.size == 0) return this->add_state(reducer, reducer.identity());
    typename Reducer::Sums sums{};
    sums.x.pivot = Reducer::template value<0>(tile[0]);
    sums.y.pivot = Reducer::template value<1>(tile[0]);
    // If the first cell is more than about three standard deviations out, go again from the means.
    for (int attempt = 0; attempt < 2; ++attempt) {
      dispatch<ComomentLoop<Reducer>>(tile.size, tile, sums);
      if (!(sums.x.count > 0) || !is_safe<0>(tile, sums.x) || !is_safe<1>(tile, sums.y)) break;
      if (is_central(sums.x) && is_central(sums.y)) return this->add_state(reducer, {sums, {}, false});
      sums.x.pivot = sums.x.mean();
      sums.y.pivot = sums.y.mean();
    }
    this->add_state(reducer, fold_in_turn(reducer, tile, step.walk, 0));
  }

 private:
  static bool is_central(const Pivoted<Real, Real>& sums) { return sums.about_mean() >= sums.squares / 10; }

  template <int I>
  static bool is_safe(const Tile<T>& tile, const Pivoted<Real, Real>& sums) {
    bool constant = sums.squares == 0 && is_finite(sums.squares);
    for (int index = 0; constant && index < tile.size; ++index)
      constant = Reducer::template deviation<I>(tile[index], sums.pivot) == 0;
    return Reducer::is_safe(sums, constant);
  }
};

}  // namespace blockfold::detail::host
