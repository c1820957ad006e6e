#pragma once

#include <blockfold/core/config.hpp>
#include <blockfold/detail/host/fold/aggregator.hpp>
#include <blockfold/detail/host/load/derived_tile.hpp>
#include <blockfold/reducer/weighted.hpp>

// A weighted variance folds a tile by compiled sums of its terms, and again by its own `add` if those show
// that the cells were too extreme.

namespace blockfold::detail::host {

template <class T, class Term>
double sum_of(const Tile<T>& tile, const Term& term) {
  simd::Summary summary;
  with_derived_tile(
      tile, [&](const T& cell) { return static_cast<double>(term(cell)); },
      [&](const Tile<double>& terms) {
        simd::kernels<double>().summarise(&terms, simd::want_sum, &summary);
      });
  return summary.sum;
}

template <class N>
  requires(BLOCKFOLD_HAS_HIGHWAY == 1)
class Aggregator<WeightedVariance<N, double>> : public TreeAggregator<WeightedVariance<N, double>> {
  using Reducer = WeightedVariance<N, double>;

 public:
  using TreeAggregator<Reducer>::TreeAggregator;

  template <class T, class Walk>
  void add(const Reducer& reducer, const Step<T, Walk>& step) {
    const Tile<T>& tile = step.tile;
    if (tile.size == 0) return this->add_state(reducer, reducer.identity());
    const double weight = sum_of(tile, [](const T& cell) { return cell.weight; });
    if (weight > 0) {
      const double pivot =
          sum_of(tile, [](const T& cell) { return N::template read<double>(cell.value) * cell.weight; }) /
          weight;
      const auto deviation = [pivot](const T& cell) { return Reducer::deviation(cell.value, pivot); };
      const typename Reducer::Sums sums{
          pivot, sum_of(tile, [=](const T& cell) { return cell.weight * deviation(cell); }),
          sum_of(tile, [=](const T& cell) { return cell.weight * deviation(cell) * deviation(cell); }),
          weight};
      const auto is_off = [=](const T& cell) { return deviation(cell) != 0 && cell.weight != 0; };
      // The pivot may have rounded to a heavy cell's neighbour, so that the light cells cancel.
      if (sums.about_mean() >= 0.1 * sums.squares &&
          Reducer::is_safe(sums, sums.squares == 0 && sum_of(tile, is_off) == 0))
        return this->add_state(reducer, {sums, {}, false});
    }
    this->add_state(reducer, fold_in_turn(reducer, tile, step.walk, 0));
  }
};

}  // namespace blockfold::detail::host
