#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/detail/reducer/exact/leading_bits.hpp>
#include <blockfold/detail/reducer/exact/long_accumulator.hpp>

// From exact totals to results. An amount is what a mean divides by: a count, or a total of weights. A
// formula that has `rounds_totals` also takes each total as a `ShortTotal`.

namespace blockfold::detail {

/// A total's leading bits, with the members of a `LongAccumulator` that a formula reads.
struct ShortTotal : LeadingBits {
  KOKKOS_FUNCTION Unbounded value() const { return {mantissa, exponent, negative}; }

  template <class T>
  KOKKOS_FUNCTION T special_value() const {
    return LongAccumulator<1>::value_of_special<T>(special);
  }
};

KOKKOS_INLINE_FUNCTION Unbounded amount_of(std::int64_t count) { return Unbounded::of_count(count); }

/// A total of weights that is not finite counts as zero, because neither gives a mean.
template <class Total>
  requires std::is_class_v<Total>
KOKKOS_FUNCTION Unbounded amount_of(const Total& weights) {
  return weights.special == 0 ? weights.value() : Unbounded{};
}

template <class Result>
struct ExactSum {
  static constexpr bool rounds_totals = true;

  template <class Total>
  KOKKOS_FUNCTION Result operator()(const Total& total) const {
    return total.special != 0 ? total.template special_value<Result>()
                              : total.value().template rounded<Result>();
  }
};

template <class Result>
struct ExactMean {
  static constexpr bool rounds_totals = true;

  template <class Total, class Amount>
  KOKKOS_FUNCTION Result operator()(const Total& total, const Amount& amount) const {
    const Unbounded divisor = amount_of(amount);
    if (divisor.mantissa == 0 || total.special == LongAccumulator<1>::not_a_number)
      return quiet_nan<Result>();
    if (total.special != 0) return (divisor.negative ? -1 : 1) * total.template special_value<Result>();
    return total.value().divided_by(divisor).template rounded<Result>();
  }
};

/// The root of a total of squares, or of their mean.
template <class Result>
struct ExactRoot {
  static constexpr bool rounds_totals = true;

  template <class Total, class Amount = std::int64_t>
  KOKKOS_FUNCTION Result operator()(const Total& squares, const Amount& amount = 1) const {
    const Unbounded divisor = amount_of(amount);
    if (divisor.mantissa == 0) return quiet_nan<Result>();
    if (squares.special != 0)
      return squares.special == LongAccumulator<1>::plus_infinity ? infinity<Result>() : quiet_nan<Result>();
    const Unbounded mean = squares.value().divided_by(divisor);
    return mean.negative && mean.mantissa != 0 ? quiet_nan<Result>() : mean.root().rounded<Result>();
  }
};

/// n Σxy − Σx Σy, with the subtraction in integers.
KOKKOS_INLINE_FUNCTION Unbounded comoment(LongAccumulator<1> x, LongAccumulator<1> y,
                                          LongAccumulator<2> products, std::int64_t count) {
  x.carry();
  y.carry();
  products.carry();
  LongAccumulator<2> spread{};
  for (int digit = 0; digit < products.size; ++digit) {
    if (products.digits[digit] == 0) continue;
    spread.add(products.digits[digit] * (count & 0x7fffffff), products.lowest + 32 * digit);
    spread.add(products.digits[digit] * (count >> 31), products.lowest + 32 * digit + 31);
  }
  for (int left = 0; left < x.size; ++left) {
    for (int right = 0; x.digits[left] != 0 && right < y.size; ++right) {
      if (y.digits[right] != 0)
        spread.add(-x.digits[left] * y.digits[right], 2 * x.lowest + 32 * (left + right));
    }
  }
  return spread.value();
}

/// (n Σx² − (Σx)²) / n²
template <class Result>
struct ExactVariance {
  bool sample = false;

  bool parameters() const { return sample; }

  KOKKOS_FUNCTION Result operator()(const LongAccumulator<1>& sum, const LongAccumulator<2>& squares,
                                    std::int64_t count) const {
    const std::int64_t divisor = count - (sample ? 1 : 0);
    if (divisor <= 0 || sum.special != 0) return quiet_nan<Result>();
    const Unbounded spread = comoment(sum, sum, squares, count);
    return spread.divided_by(amount_of(count)).divided_by(amount_of(divisor)).rounded<Result>();
  }
};

}  // namespace blockfold::detail
