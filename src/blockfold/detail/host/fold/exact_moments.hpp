#pragma once

#include <type_traits>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/host/kernels/moment_kernels.hpp>
#include <blockfold/detail/host/load/derived_tile.hpp>
#include <blockfold/detail/reducer/exact/total.hpp>
#include <blockfold/detail/reducer/leaves.hpp>

// Which of a call's exact totals the kernel for moments can make together.

namespace blockfold::detail::host {

/// A member of the sinks, or null.
using Moment = simd::ExactSink simd::MomentSinks::*;

/// What a leaf sums of the cells of type `T` that some `Projections` give.
template <class Leaf, class Projections, class T>
constexpr Moment moment_of() {
  using Sinks = simd::MomentSinks;
  constexpr auto is = []<class Terms, class... More>(List<Terms, More...>) {
    return std::is_same_v<typename Leaf::type, ExactTotal<Terms>> &&
           std::is_same_v<typename Leaf::projections, decltype(Projections{} + List<More...>{})>;
  };
  if constexpr (Ieee<T>) {
    if (is(List<Values>{})) return &Sinks::values;
    if (is(List<Values, MagnitudeOf<Numbers<T>>>{})) return &Sinks::magnitudes;
    if (is(List<RoundedSquares>{})) return &Sinks::squares;
    if (is(List<WholeSquares>{})) return &Sinks::whole_squares;
  } else if constexpr (std::is_same_v<T, Weighted<double>>) {
    if (is(List<Products<Numbers<double>>>{})) return &Sinks::values;
    if (is(List<Products<Numbers<double>, true>>{})) return &Sinks::magnitudes;
    if (is(List<WeightedSquares<Numbers<double>>>{})) return &Sinks::squares;
    if (is(List<Values, WeightOf>{})) return &Sinks::weights;
  }
  return nullptr;
}

/// The exact totals among some `Leaves` that are moments of the cells that one, the `Lead`, gets from a tile
/// of `T`.
template <class T, class Lead, class... Leaves>
struct ExactMoments {
  using Projections = typename Lead::projections;
  using Cell = typename Lead::template CellType<T>;

  template <class Leaf>
  static constexpr Moment of = moment_of<Leaf, Projections, Cell>();

  template <Moment Which>
  static constexpr bool has = ((of<Leaves> == Which) || ...);

  /// One leaf leads each set of moments that are quicker together than apart.
  static constexpr bool leads() {
    using Sinks = simd::MomentSinks;
    if (BLOCKFOLD_HAS_HIGHWAY == 0) return false;
    if (has<&Sinks::whole_squares>) return of<Lead> == &Sinks::whole_squares;
    if (has<&Sinks::squares>)
      return of<Lead> == &Sinks::squares && (has<&Sinks::values> || has<&Sinks::magnitudes>);
    return is_weighted<Cell> && of<Lead> == &Sinks::values && has<&Sinks::magnitudes>;
  }

  /// Returns false if it has added nothing.
  static bool add(const Tile<T>& tile, const simd::MomentSinks& sinks) {
    bool added = false;
    with_projected_tile(Projections{}, tile, [&](const Tile<Cell>& cells) {
      if constexpr (is_weighted<Cell>) {
        const BufferedTile<double> values(cells.columns.values, cells.size);
        const BufferedTile<double> weights(cells.columns.weights, cells.size);
        added = simd::add_moments(values.tile(cells.size, 0, nullptr), weights.tile(cells.size, 0, nullptr),
                                  sinks);
      } else {
        added = simd::add_moments(cells, sinks);
      }
    });
    return added;
  }
};

}  // namespace blockfold::detail::host
