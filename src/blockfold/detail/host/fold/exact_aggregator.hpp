#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/host/fold/aggregator.hpp>
#include <blockfold/detail/host/kernels/exact_kernels.hpp>
#include <blockfold/detail/host/kernels/term_kernels.hpp>
#include <blockfold/detail/host/load/derived_tile.hpp>
#include <blockfold/detail/reducer/exact/total.hpp>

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

/// A tile's terms go to the compiled kernel. Terms that a double cannot hold are added one by one.
template <class Terms>
class Aggregator<ExactTotal<Terms>> : public RunningAggregator<ExactTotal<Terms>> {
  using Reducer = ExactTotal<Terms>;
  using Total = typename Reducer::state_type;

 public:
  static constexpr unsigned wanted = 0;

  using RunningAggregator<Reducer>::RunningAggregator;

  template <class T, class Walk>
  void add(const Reducer& /*reducer*/, const Step<T, Walk>& step) {
    const Tile<T>& tile = step.tile;
    if constexpr (BLOCKFOLD_HAS_HIGHWAY == 1 && std::is_same_v<Terms, Values> && Ieee<T>) {
      simd::ExactKernel<T>::add(tile, windows_[0], table_, sink());
    } else {
      if constexpr (HasTermKernel<Terms, T>) {
        if (add_products<TermKernel<Terms, T>::term>(tile)) return;
        if (add_compiled<TermKernel<Terms, T>>(tile)) return;
      } else if constexpr (BLOCKFOLD_HAS_HIGHWAY == 1) {
        if (all_in_range<Terms>(tile))
          return add_terms(tile, std::make_integer_sequence<int, Terms::count>{});
      }
      for (int index = 0; index < tile.size; ++index) Reducer::add(this->state, tile[index], 0);
    }
  }

  void close() {
    if constexpr (BLOCKFOLD_HAS_HIGHWAY == 1) table_.drain(sink());
  }

 private:
  /// Most products need not be stored.
  template <simd::Term Kind, class T>
  bool add_products([[maybe_unused]] const Tile<T>& tile) {
    if constexpr (Kind == simd::Term::product || Kind == simd::Term::product_magnitude) {
      if (!simd::add_products(tile.columns.values, tile.columns.weights, tile.size,
                              Kind != simd::Term::product, windows_[0], sink()))
        return false;
      for (int index = tile.size / packet_cells * packet_cells; index < tile.size; ++index)
        Reducer::add(this->state, tile[index], 0);
      return true;
    } else {
      return false;
    }
  }

  /// Adds nothing, and returns false, if some cell is out of the kernel's range.
  template <class Kernel, class T>
  bool add_compiled(const Tile<T>& tile) {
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
      with_tile_at<double>(room[n].cursor(), tile, [&](const Tile<double>& terms) { add_doubles(terms, n); });
    return true;
  }

  void add_doubles(const Tile<double>& terms, int n) {
    simd::ExactKernel<double>::add(terms, windows_[n], table_, sink());
  }

  template <class T, int... N>
  void add_terms(const Tile<T>& tile, std::integer_sequence<int, N...> /*terms*/) {
    (add_term<N>(tile), ...);
  }

  template <int N, class T>
  void add_term(const Tile<T>& tile) {
    with_derived_tile(
        tile, [](const T& cell) { return Terms::term(cell, N); },
        [&](const Tile<double>& terms) { add_doubles(terms, N); });
  }

  simd::ExactSink sink() {
    return {&this->state,
            [](void* total, std::uint64_t mantissa, int exponent, bool negative) {
              static_cast<Total*>(total)->add(Unbounded{mantissa, exponent, negative});
            },
            [](void* total, double value) { static_cast<Total*>(total)->add(value); }};
  }

  simd::ExponentWindow windows_[Terms::count];
  simd::ExponentTable table_;
};

}  // namespace blockfold::detail::host
