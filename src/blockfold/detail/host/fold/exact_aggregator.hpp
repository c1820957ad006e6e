#pragma once

#include <cstdint>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/host/fold/aggregator.hpp>
#include <blockfold/detail/host/kernels/exact_kernels.hpp>
#include <blockfold/detail/host/load/term_tiles.hpp>
#include <blockfold/detail/reducer/exact/total.hpp>

namespace blockfold::detail::host {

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
    if constexpr (HasTermKernel<Terms, T>) {
      if (add_products<TermKernel<Terms, T>::term>(tile)) return;
    }
    const auto add_terms = [&]<class U>(const Tile<U>& terms, int n) {
      simd::ExactKernel<U>::add(terms, windows_[n], table_, sink());
    };
    if (with_term_tiles<Terms>(tile, add_terms)) return;
    for (int index = 0; index < tile.size; ++index) Reducer::add(this->state, tile[index], 0);
  }

  void close() {
    if constexpr (BLOCKFOLD_HAS_HIGHWAY == 1) table_.drain(sink());
  }

  simd::ExactSink sink() {
    return {&this->state,
            [](void* total, std::uint64_t mantissa, int exponent, bool negative) {
              static_cast<Total*>(total)->add(Unbounded{mantissa, exponent, negative});
            },
            [](void* total, double value) { static_cast<Total*>(total)->add(value); }};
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

  simd::ExponentWindow windows_[Terms::count];
  simd::ExponentTable table_;
};

}  // namespace blockfold::detail::host
