#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <blockfold/detail/host/kernels/bin_kernels.hpp>
#include <blockfold/detail/partition/spans.hpp>
#include <blockfold/detail/support/floating.hpp>
#include <blockfold/detail/support/mirrored.hpp>
#include <blockfold/detail/support/pack.hpp>

namespace blockfold::detail {

/// Finds a key's index among the edges of some bins. The bins come first, and then one index each for keys
/// under them, over them, and NaN.
struct EdgeTable {
  Mirrored<double> edges;
  simd::BinGrid grid;

  KOKKOS_FUNCTION int size() const { return grid.bins + 3; }

  KOKKOS_FUNCTION int find(double key) const {
    if (is_nan(key)) return grid.bins + 2;
    if (key < grid.lower) return grid.bins;
    if (key >= grid.upper) return key > grid.upper || grid.half_open ? grid.bins + 1 : grid.bins - 1;
    const double* const edge = edges.data();
    if (grid.even) {
      const int guess = Kokkos::min(static_cast<int>((key - grid.lower) * grid.scale), grid.bins - 1);
      return guess + (key >= edge[guess + 1] ? 1 : 0) - (key < edge[guess] ? 1 : 0);
    }
    int bin = 0;
    for (int size = grid.bins; size > 1;) {
      const int half = size / 2;
      bin += edge[bin + half] <= key ? half : 0;
      size -= half;
    }
    return bin;
  }
};

/// For keys that are the numbers of their outputs already.
struct Numbered {
  int count = 0;

  KOKKOS_FUNCTION int size() const { return count; }
  KOKKOS_FUNCTION static int find(int key) { return key; }
};

/// One axis of the outputs: a field of keys, and the `EdgeTable` or `Numbered` that gives each its index.
template <class F, class Scale>
struct Key {
  using field_type = F;

  F field;
  Scale scale;
};

/// A partition by keys. A cell that any of their fields rejects has no output.
template <class... Keys>
struct Keyed {
  static constexpr bool follows_memory = true;
  static constexpr bool scatters = true;
  static constexpr bool masked = (Keys::field_type::masked || ...);
  static constexpr bool rereadable = (Keys::field_type::rereadable && ...);

  Pack<Keys...> keys;
  /// The product of the scales' sizes.
  int count = 0;

  KOKKOS_FUNCTION std::int64_t outputs() const { return count; }
  host::Shape shape() const { return {1, {count}}; }

  template <bool OnHost, Traversal Order, class Domain, class Visit>
  KOKKOS_FUNCTION void spans(const Domain& domain, std::int64_t /*first*/, std::int64_t /*end*/,
                             const Visit& visit) const {
    spans_between<OnHost, Order>(domain, 0, domain.size(), visit);
  }

  using Values = Pack<typename Keys::field_type::value_type...>;

  /// False if the cell has no output. It is apart from `output_of` so that many loads can be in flight.
  template <bool OnHost, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION bool load(const Cell& cell, Values& values) const {
    return load<OnHost>(cell, values, std::index_sequence_for<Keys...>{});
  }

  KOKKOS_FORCEINLINE_FUNCTION int output_of(const Values& values) const {
    return output_of(values, std::index_sequence_for<Keys...>{});
  }

 private:
  template <bool OnHost, class Cell, std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION bool load(const Cell& cell, Values& values,
                                        std::index_sequence<I...> /*all*/) const {
    bool kept = true;
    ((kept &= item<I>(keys).field.template load<OnHost>(cell, item<I>(values))), ...);
    return kept;
  }

  template <std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION int output_of(const Values& values, std::index_sequence<I...> /*all*/) const {
    int output = 0;
    ((output = output * item<I>(keys).scale.size() + item<I>(keys).scale.find(item<I>(values))), ...);
    return output;
  }
};

}  // namespace blockfold::detail
