#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/host/kernels/kernels.hpp>
#include <blockfold/detail/host/load/raw_tile.hpp>
#include <blockfold/reducer/extrema.hpp>
#include <blockfold/reducer/moments.hpp>
#include <blockfold/reducer/norms.hpp>
#include <blockfold/reducer/sum.hpp>

namespace blockfold::detail::simd {

template <class N>
concept Compiled =
    BLOCKFOLD_HAS_HIGHWAY == 1 && Ieee<typename N::element> && std::is_same_v<typename N::sum, double>;

/// How a built-in reducer gets a tile's state from the compiled kernels: `wanted` is what it needs in the
/// summary, which all the reducers of a call share, and `state(tile, summary)` is the rest.
template <class Reducer>
struct Fold {
  static constexpr unsigned wanted = 0;
};

template <class Reducer>
concept HasFold = requires { &Fold<Reducer>::state; };

/// The base of a fold whose state may have overflowed. Unless `is_right(state)`, the tile is folded by `add`.
struct Checked {};

template <Compiled N>
struct Fold<Builtin<Sum, N>> {
  static constexpr unsigned wanted = want_sum;
  static double state(const host::RawTile& /*tile*/, const Summary& summary) { return summary.sum; }
};

template <Compiled N>
struct Fold<Builtin<Mean, N>> : Checked {
  using State = typename Builtin<Mean, N>::state_type;
  static constexpr unsigned wanted = want_sum;

  static State state(const host::RawTile& tile, const Summary& summary) {
    return {decltype(State::sum){summary.sum}, tile.size};
  }
  static bool is_right(const State& state) { return is_finite(Scaled<double>{state.sum}.factor); }
};

template <Compiled N>
struct Fold<ScaledTotal<N, double, Summand::value>> : Checked {
  static constexpr unsigned wanted = want_sum;

  static Scaled<double> state(const host::RawTile& /*tile*/, const Summary& summary) { return {summary.sum}; }
  static bool is_right(const Scaled<double>& total) { return is_finite(total.factor); }
};

template <Compiled N>
struct Fold<Builtin<NormL1, N>> {
  static constexpr unsigned wanted = want_magnitudes;
  static double state(const host::RawTile& /*tile*/, const Summary& summary) { return summary.magnitudes; }
};

template <class N, End Which>
struct ExtremumFold {
  using T = typename N::element;
  static constexpr unsigned wanted = Which == End::least ? want_least : want_greatest;

  static const Extreme& extreme(const Summary& summary) {
    return Which == End::least ? summary.least : summary.greatest;
  }

  static auto state(const host::RawTile& /*tile*/, const Summary& summary) {
    return Ranking<T, Which>::key(static_cast<T>(extreme(summary).value));
  }
};

template <Compiled N>
struct Fold<Builtin<Min, N>> : ExtremumFold<N, End::least> {};

template <Compiled N>
struct Fold<Builtin<Max, N>> : ExtremumFold<N, End::greatest> {};

template <Compiled N>
struct Fold<Builtin<NormLinf, N>> {
  static constexpr unsigned wanted = want_least | want_greatest;

  static auto state(const host::RawTile& /*tile*/, const Summary& summary) {
    using T = typename N::element;
    auto best = Builtin<NormLinf, N>::identity();
    Builtin<NormLinf, N>::add(best, static_cast<T>(summary.least.value), 0);
    Builtin<NormLinf, N>::add(best, static_cast<T>(summary.greatest.value), 0);
    return best;
  }
};

/// A whole tile is small, medium or large. Values that are tiny beside the rest of it cannot affect the norm.
template <class N, bool Averaged>
struct SquaresFold {
  using Reducer = RootOfSquares<N, Averaged>;
  static constexpr unsigned wanted = want_squares;

  static typename Reducer::state_type state(const host::RawTile& tile, const Summary& summary) {
    constexpr double highest = Reducer::upper * Reducer::upper;
    constexpr double lowest = Reducer::lower * Reducer::lower;
    constexpr auto up = power_of_two<double>(Reducer::shift);
    const auto scaled = [&](double scale) {
      return kernels<typename N::element>().deviations(tile, 0, scale).squares;
    };
    if (!Reducer::all_medium && summary.squares > highest) return {0, 0, scaled(1 / up), tile.size};
    if (!Reducer::all_medium && summary.squares < lowest) return {scaled(up), 0, 0, tile.size};
    return {0, summary.squares, 0, tile.size};
  }
};

template <Compiled N>
struct Fold<Builtin<NormL2, N>> : SquaresFold<N, false> {};

template <Compiled N>
struct Fold<Builtin<Rms, N>> : SquaresFold<N, true> {};

template <Compiled N>
struct Fold<Builtin<Variance, N>> : Checked {
  using Reducer = Builtin<Variance, N>;
  static constexpr unsigned wanted = 0;

  static typename Reducer::state_type state(const host::RawTile& tile, const Summary& /*summary*/) {
    using T = typename N::element;
    const auto about = [&](double pivot) -> typename Reducer::Sums {
      const Deviations sums = kernels<T>().deviations(tile, pivot, 1);
      return {pivot, sums.sum, sums.squares, tile.size};
    };
    const auto first = about(*static_cast<const T*>(tile.packets[0]));
    // If the first value is more than about three standard deviations out, go again from the mean.
    const bool outlier = first.deviations * (first.deviations / tile.size) > 0.9 * first.squares;
    return {outlier ? about(first.mean()) : first, {}, false};
  }

  static bool is_right(const typename Reducer::state_type& state) { return is_finite(state.sums.squares); }
};

}  // namespace blockfold::detail::simd
