#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <blockfold/core/numeric_traits.hpp>
#include <blockfold/core/weighted_value.hpp>
#include <blockfold/detail/field/composite.hpp>
#include <blockfold/detail/partition/lattice.hpp>
#include <blockfold/detail/quantile/sieve.hpp>
#include <blockfold/detail/support/floating.hpp>

// A field as the search sees it: each cell's ordinal, weight and group.

namespace blockfold::detail::quantile {

template <class T, class Value = typename NumericTraits<T>::value_type>
inline constexpr Kind kind_of =
    std::is_floating_point_v<Value>           ? (sizeof(Value) == 4 ? Kind::float32 : Kind::float64)
    : std::numeric_limits<Value>::digits < 32 ? Kind::int32
    : std::numeric_limits<Value>::digits < 64 ? Kind::int64
                                              : Kind::uint64;

/// A number as one of the four types that the host has vector loops for, in the same order.
struct AsVectorType {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const T& cell) const {
    const auto value = static_cast<typename NumericTraits<T>::value_type>(cell);
    if constexpr (kind_of<T> == Kind::int32) {
      return static_cast<std::int32_t>(value);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number.
    } else if constexpr (kind_of<T> == Kind::int64) {
      return static_cast<std::int64_t>(value);
    } else if constexpr (kind_of<T> == Kind::uint64) {
      return static_cast<std::int64_t>(value ^ sign_bit);
    } else {
      return value;
    }
  }
};

/// The partition of a call that has no grouping.
struct OneGroup {
  static constexpr bool scatters = false;

  static std::int64_t outputs() { return 1; }
};

/// How many of a domain's cells come before this one.
template <class Domain, class Cell>
KOKKOS_FUNCTION std::int64_t place_in(const Domain& domain, const Cell& cell) {
  if constexpr (Piecewise<Domain>) {
    const auto& pieces = pieces_of(domain);
    std::int64_t piece = 0;
    for (std::int64_t size = pieces.count; size > 1; size -= size / 2)
      piece += pieces.list[piece + size / 2 - 1].box.end[0] <= cell[0] ? size / 2 : 0;
    while (!pieces.list[piece].box.contains(cell)) ++piece;
    return pieces.list[piece].first + position_of(pieces.list[piece].box, cell);
  } else {
    return position_of(domain, cell);
  }
}

/// The number of a cell's output, which is negative if it has none.
template <bool OnHost, class Partition, class Domain, class Cell>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t group_of([[maybe_unused]] const Partition& partition,
                                                  [[maybe_unused]] const Domain& domain,
                                                  [[maybe_unused]] const Cell& cell) {
  std::int64_t group = 0;
  if constexpr (Partition::scatters) {
    typename Partition::Values keys{};
    group = partition.template load<OnHost>(cell, keys) ? partition.output_of(keys) : -1;
  } else if constexpr (is_lattice<Partition>) {
    for (int axis = 0; axis < index_count<Domain>; ++axis) {
      if (partition.windows.end[axis] == 1) continue;
      const std::int64_t offset = cell[axis] - partition.origin[axis];
      const std::int64_t width = partition.window[axis];
      group = group * partition.windows.end[axis] + (width > 1 ? offset / width : offset);
    }
  } else if constexpr (!std::is_same_v<Partition, OneGroup>) {
    const std::int64_t place = place_in(domain, cell);
    if (place < partition.offsets[0] || place >= partition.offsets[partition.count]) return -1;
    for (std::int64_t size = partition.count; size > 1; size -= size / 2)
      group += partition.offsets[group + size / 2] <= place ? size / 2 : 0;
  }
  return group;
}

template <class F, class Partition>
struct SampleField : Composite<F> {
  using value_type = Sample;
  static constexpr bool masked = false;

  Partition partition;

  SampleField(const F& field, const Partition& groups) : Composite<F>("reduce", field), partition(groups) {}

  template <bool OnHost, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION bool load(const Cell& cell, Sample& sample) const {
    typename F::value_type value{};
    const bool kept = item<0>(this->operands).template load<OnHost>(cell, value);
    const std::int64_t group = group_of<OnHost>(partition, domain_of(*this), cell);
    if constexpr (is_weighted<typename F::value_type>) {
      sample = sample_of(AsVectorType{}(value.value), static_cast<double>(value.weight), kept ? group : -1);
      sample.weight = sample.weight == sign_bit ? 0 : sample.weight;
    } else {
      sample = sample_of(AsVectorType{}(value), 1, kept ? group : -1);
    }
    return true;
  }

 private:
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static Sample sample_of(T value, double weight, std::int64_t group) {
    if constexpr (Ieee<T>) {
      const auto bits = bits_of(value);
      return {bits < 0 ? bits ^ Encoding<T>::magnitude : bits,
              static_cast<Word>(is_nan(value) ? std::int64_t{Encoding<double>::quiet_nan} : bits_of(weight)),
              group};
    } else {
      return {value, static_cast<Word>(bits_of(weight)), group};
    }
  }
};

/// Samples as arrays, which the host engine evaluates in vectors and stores in columns.
template <class Samples, bool Masked>
struct InColumns : Composite<Samples> {
  using value_type = Kokkos::Array<std::int64_t, 3>;
  static constexpr bool masked = Masked;

  explicit InColumns(const Samples& samples) : Composite<Samples>("reduce", samples) {}

  template <bool OnHost, class Cell>
  [[gnu::always_inline]] bool load(const Cell& cell, value_type& value) const {
    Sample sample{};
    item<0>(this->operands).template load<OnHost>(cell, sample);
    value[0] = sample.ordinal;
    value[1] = static_cast<std::int64_t>(sample.weight);
    value[2] = sample.group;
    return !Masked || sample.group >= 0;
  }
};

/// For the host. It fills in masked cells with a NaN that has every bit set, which takes far less time than
/// packing the others together.
template <class F>
struct WithHoles : Composite<F> {
  using value_type = typename F::value_type;
  static constexpr bool masked = false;

  explicit WithHoles(const F& field) : Composite<F>("reduce", field) {}

  template <bool OnHost, class Cell>
  [[gnu::always_inline]] bool load(const Cell& cell, value_type& value) const {
    using Bits = typename Encoding<value_type>::type;
    const bool kept = item<0>(this->operands).template load<OnHost>(cell, value);
    const Bits bits = is_nan(value) ? Bits{Encoding<value_type>::quiet_nan} : bits_of(value);
    value = Kokkos::bit_cast<value_type>(bits | (static_cast<Bits>(kept) - 1));
    return true;
  }
};

}  // namespace blockfold::detail::quantile
