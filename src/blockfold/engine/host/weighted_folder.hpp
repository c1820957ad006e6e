#pragma once

#include <type_traits>

#include <blockfold/core/config.hpp>
#include <blockfold/engine/host/derived_tile.hpp>
#include <blockfold/engine/host/folder.hpp>
#include <blockfold/engine/simd/term_kernels.hpp>
#include <blockfold/reducer/weighted.hpp>

// The weighted reducers that round. Each folds a tile by compiled sums of its terms, and again by its own
// `add` if those show that the cells were too extreme.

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

/// The sum of a `ScaledTotal`'s terms in `double`.
template <class N, Summand Kind, class T>
double sum_of_terms(const Tile<T>& tile) {
  if constexpr (std::is_same_v<T, Weighted<double>>) {
    return simd::sum_terms(Kind == Summand::product             ? simd::Term::product
                           : Kind == Summand::product_magnitude ? simd::Term::product_magnitude
                                                                : simd::Term::weighted_square,
                           tile.columns.values, tile.columns.weights, tile.size);
  } else {
    return sum_of(tile, [](const T& cell) { return ScaledTotal<N, double, Kind>::template term<double>(cell); });
  }
}

template <class T, class Test>
bool holds_for_all(const Tile<T>& tile, const Test& test) {
  return sum_of(tile, [&](const T& cell) { return test(cell) ? 0.0 : 1.0; }) == 0;
}

template <class N, Summand Kind, bool Rescaled>
  requires(BLOCKFOLD_HAS_HIGHWAY == 1 && Kind != Summand::value)
class Folder<ScaledTotal<N, double, Kind, Rescaled>> : public TreeFolder<ScaledTotal<N, double, Kind, Rescaled>> {
  using Reducer = ScaledTotal<N, double, Kind, Rescaled>;

 public:
  using TreeFolder<Reducer>::TreeFolder;

  template <class T, class Walk>
  void add(const Reducer& reducer, const Step<T, Walk>& step) {
    const Tile<T>& tile = step.tile;
    if (tile.size == 0) return this->add_state(reducer, reducer.identity());
    const double sum = sum_of_terms<N, Kind>(tile);
    bool right = Reducer::is_safe(sum);
    if constexpr (Rescaled) {
      right = right || (is_finite(sum) && holds_for_all(tile, [](const T& cell) {
                          return Reducer::is_zero(cell) || Reducer::is_safe(Reducer::template term<double>(cell));
                        }));
    }
    this->add_state(reducer, right ? Scaled<double>{sum} : fold_in_turn(reducer, tile, step.walk, 0));
  }
};

template <class N>
  requires(BLOCKFOLD_HAS_HIGHWAY == 1)
class Folder<WeightedVariance<N, double>> : public TreeFolder<WeightedVariance<N, double>> {
  using Reducer = WeightedVariance<N, double>;

 public:
  using TreeFolder<Reducer>::TreeFolder;

  template <class T, class Walk>
  void add(const Reducer& reducer, const Step<T, Walk>& step) {
    const Tile<T>& tile = step.tile;
    if (tile.size == 0) return this->add_state(reducer, reducer.identity());
    const double weight = sum_of(tile, [](const T& cell) { return cell.weight; });
    if (weight > 0) {
      const double pivot = sum_of_terms<N, Summand::product>(tile) / weight;
      const auto deviation = [pivot](const T& cell) { return Reducer::deviation(cell.value, pivot); };
      const typename Reducer::Sums sums{
          pivot, sum_of(tile, [=](const T& cell) { return cell.weight * deviation(cell); }),
          sum_of(tile, [=](const T& cell) { return cell.weight * deviation(cell) * deviation(cell); }), weight};
      const auto is_zero = [=](const T& cell) { return deviation(cell) == 0 || cell.weight == 0; };
      if (Reducer::is_safe(sums, sums.squares == 0 && holds_for_all(tile, is_zero)))
        return this->add_state(reducer, {sums, {}, false});
    }
    this->add_state(reducer, fold_in_turn(reducer, tile, step.walk, 0));
  }
};

}  // namespace blockfold::detail::host
