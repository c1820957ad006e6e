#pragma once

#include <type_traits>
#include <utility>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/host/kernels/term_kernels.hpp>
#include <blockfold/detail/host/load/derived_tile.hpp>
#include <blockfold/detail/reducer/terms.hpp>

namespace blockfold::detail::host {

template <simd::Term Kind>
struct Compiled {
  static constexpr simd::Term term = Kind;
  static constexpr int count = Kind == simd::Term::whole_square ? 2 : 1;
};

/// The compiled kernel, if any, that makes what `Maker` would of cells of type `T`. Unlike a loop in this
/// header, it has wide vectors whatever the caller's flags.
template <class Maker, class T>
struct TermKernel {};

template <>
struct TermKernel<RoundedSquares, double> : Compiled<simd::Term::square> {};

template <>
struct TermKernel<WholeSquares, double> : Compiled<simd::Term::whole_square> {};

template <bool Magnitudes>
struct TermKernel<Products<Numbers<double>, Magnitudes>, Weighted<double>>
    : Compiled<Magnitudes ? simd::Term::product_magnitude : simd::Term::product> {};

template <>
struct TermKernel<WeightedSquares<Numbers<double>>, Weighted<double>>
    : Compiled<simd::Term::weighted_square> {};

template <class Maker, class T>
concept HasTermKernel = BLOCKFOLD_HAS_HIGHWAY == 1 && requires { TermKernel<Maker, T>::term; };

template <class Kernel, class T, class Use>
bool with_compiled_terms(const Tile<T>& tile, const Use& use) {
  TileBuffer<double> room[Kernel::count];
  const auto make = [&](const Tile<double>& values, const double* weights) {
    return simd::make_terms(Kernel::term, values, weights, room[0].cursor(),
                            room[Kernel::count - 1].cursor());
  };
  if constexpr (is_weighted<T>) {
    const BufferedTile<double> values(tile.columns.values, tile.size);
    if (!make(values.tile(tile.size, 0, nullptr), tile.columns.weights)) return false;
  } else {
    if (!make(tile, nullptr)) return false;
  }
  for (int n = 0; n < Kernel::count; ++n)
    with_tile_at<double>(room[n].cursor(), tile, [&](const Tile<double>& terms) { use(terms, n); });
  return true;
}

template <class Terms, int N, class T, class Use>
void with_term(const Tile<T>& tile, const Use& use) {
  with_derived_tile(
      tile, [](const T& cell) { return Terms::term(cell, N); },
      [&](const Tile<double>& terms) { use(terms, N); });
}

template <class Terms, class T, class Use, int... N>
void with_each_term(const Tile<T>& tile, const Use& use, std::integer_sequence<int, N...> /*terms*/) {
  (with_term<Terms, N>(tile, use), ...);
}

/// Calls `use(terms, n)` with a tile of each cell's term `n`, as `float` or `double`, for the compiled
/// kernels to add. It returns false instead if a double cannot hold some term, or if there are no such
/// kernels.
template <class Terms, class T, class Use>
bool with_term_tiles([[maybe_unused]] const Tile<T>& tile, [[maybe_unused]] const Use& use) {
  if constexpr (BLOCKFOLD_HAS_HIGHWAY == 0) {
    return false;
  } else if constexpr (std::is_same_v<Terms, Values> && Ieee<T>) {
    use(tile, 0);
    return true;
  } else if constexpr (HasTermKernel<Terms, T>) {
    return with_compiled_terms<TermKernel<Terms, T>>(tile, use);
  } else {
    if (!all_in_range<Terms>(tile)) return false;
    with_each_term<Terms>(tile, use, std::make_integer_sequence<int, Terms::count>{});
    return true;
  }
}

}  // namespace blockfold::detail::host
