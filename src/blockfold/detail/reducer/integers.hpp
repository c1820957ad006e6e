#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/detail/reducer/compound.hpp>
#include <blockfold/detail/support/convert.hpp>
#include <blockfold/reducer/builtin.hpp>

// Sums and products of integers that do not wrap. Their states are wide enough to tell, in any order, whether
// the true result fits. If it does not, `overflows(state)` says so and `finish` gives the nearest limit.

namespace blockfold::detail {

/// A cell as an integer that is at least as wide as `Result`.
template <class N, class Result>
KOKKOS_FORCEINLINE_FUNCTION auto read_integer(const typename N::element& cell) {
  using Value = typename N::value;
  using Widest = std::common_type_t<Result, std::int64_t>;
  if constexpr (std::is_integral_v<Value>) {
    return N::template read<std::common_type_t<Value, std::make_signed_t<Widest>>>(cell);
  } else {
    return Convert<std::make_signed_t<Widest>>{}(N::read(cell));
  }
}

template <class N, class Result>
using WordOf = std::make_unsigned_t<decltype(read_integer<N, Result>(std::declval<typename N::element>()))>;

/// An integer of two words, in two's complement.
template <class Word>
struct DoubleWord {
  Word low;
  std::int64_t high;

  template <class Integer>
  KOKKOS_FORCEINLINE_FUNCTION static DoubleWord of(Integer value) {
    if constexpr (Integer(-1) < Integer(1)) {
      return {static_cast<Word>(value), value < 0 ? -1 : 0};
    } else {
      return {static_cast<Word>(value), 0};
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(const DoubleWord& other) {
#if defined(__CUDA_ARCH__) || defined(__NVCOMPILER)
    low += other.low;
    high += other.high + (low < other.low ? 1 : 0);
#else
    high += other.high + (__builtin_add_overflow(low, other.low, &low) ? 1 : 0);
#endif
  }

  KOKKOS_FUNCTION DoubleWord negated() const { return {Word{0} - low, -high - (low != 0 ? 1 : 0)}; }

  template <class Integer>
  KOKKOS_FUNCTION bool fits() const {
    const DoubleWord narrowed = of(static_cast<Integer>(low));
    return narrowed.low == low && narrowed.high == high;
  }

  template <class Integer>
  KOKKOS_FUNCTION Integer clamped() const {
    if (fits<Integer>()) return static_cast<Integer>(low);
    if (high < 0) return least_of<Integer>;
    return greatest_of<Integer>;
  }

  /// To within an ulp.
  KOKKOS_FUNCTION double rounded() const {
    constexpr auto unit = power_of_two<double>(8 * sizeof(Word));
    const DoubleWord size = high < 0 ? negated() : *this;
    const double result = static_cast<double>(size.high) * unit + static_cast<double>(size.low);
    return high < 0 ? -result : result;
  }
};

/// The sum of the cells, or of their magnitudes. A floating-point `Result` is rounded from it.
template <class N, class Result, bool Magnitudes = false>
struct IntegerTotal {
  using integer_total = IntegerTotal;
  using Integer = std::conditional_t<std::is_integral_v<Result>, Result, std::int64_t>;
  using state_type = DoubleWord<WordOf<N, Integer>>;
  static constexpr bool commutative = true;
  static constexpr bool rounds = false;

  KOKKOS_FORCEINLINE_FUNCTION static auto term(const typename N::element& cell) {
    if constexpr (Magnitudes) {
      return magnitude(read_integer<N, Integer>(cell));
    } else {
      return read_integer<N, Integer>(cell);
    }
  }

  KOKKOS_FUNCTION static state_type identity() { return {0, 0}; }
  KOKKOS_FUNCTION static void merge(state_type& total, const state_type& other) { total.add(other); }

  KOKKOS_FORCEINLINE_FUNCTION static void add(state_type& total, const typename N::element& cell,
                                              std::int64_t /*position*/) {
    total.add(state_type::of(term(cell)));
  }

  KOKKOS_FUNCTION static bool overflows(const state_type& total)
    requires std::is_integral_v<Result>
  {
    return !total.template fits<Result>();
  }

  template <class Domain>
  KOKKOS_FUNCTION static Result finish(const state_type& total, const Domain& /*domain*/) {
    if constexpr (std::is_integral_v<Result>) {
      return total.template clamped<Result>();
    } else {
      return total.rounded();
    }
  }
};

template <class N, class Result>
struct IntegerProduct {
  using Word = WordOf<N, Result>;
  /// Only a zero makes a magnitude smaller, so it can stop at the greatest word.
  struct state_type {
    Word size;
    bool negative;
  };
  static constexpr bool commutative = true;
  static constexpr bool rounds = false;

  KOKKOS_FUNCTION static state_type identity() { return {1, false}; }

  KOKKOS_FUNCTION static void merge(state_type& product, const state_type& other) {
    product = {product_fits(product.size, other.size) ? product.size * other.size : ~Word{0},
               product.negative != other.negative};
  }

  KOKKOS_FUNCTION static void add(state_type& product, const typename N::element& cell,
                                  std::int64_t /*position*/) {
    const auto value = read_integer<N, Result>(cell);
    merge(product, {magnitude(value), DoubleWord<Word>::of(value).high < 0});
  }

  KOKKOS_FUNCTION static bool overflows(const state_type& product) {
    return !signed_of(product).template fits<Result>();
  }

  template <class Domain>
  KOKKOS_FUNCTION static Result finish(const state_type& product, const Domain& /*domain*/) {
    return signed_of(product).template clamped<Result>();
  }

 private:
  /// By long multiplication in half words. A test by division is slow on a GPU, and icpx 2025 turns it into
  /// an intrinsic that its runtime cannot load.
  KOKKOS_FUNCTION static bool product_fits(Word a, Word b) {
    constexpr unsigned half = 4 * sizeof(Word);
    const Word larger = a > b ? a : b;
    const Word smaller = a > b ? b : a;
    const Word lower = (larger & (~Word{0} >> half)) * smaller;
    const Word upper = (larger >> half) * smaller + (lower >> half);
    return (smaller | upper) >> half == 0;
  }

  KOKKOS_FUNCTION static DoubleWord<Word> signed_of(const state_type& product) {
    const DoubleWord<Word> size{product.size, 0};
    return product.negative ? size.negated() : size;
  }
};

template <class T>
concept SignedInteger = std::is_integral_v<T> && std::is_signed_v<T>;

/// Whether a `double` may be unable to hold a cell.
template <class N>
concept WideIntegers = std::is_integral_v<typename N::value> && sizeof(typename N::value) >= sizeof(double);

struct Overflows {
  template <class Node, class State>
  KOKKOS_FUNCTION bool operator()([[maybe_unused]] const Node& node,
                                  [[maybe_unused]] const State& state) const {
    if constexpr (requires { node.overflows(state); }) {
      return node.overflows(state);
    } else {
      return false;
    }
  }
};

/// Whether any of a reducer's results is an integer that has stopped at its limit.
template <class Reducer>
KOKKOS_FORCEINLINE_FUNCTION bool overflows(const Reducer& reducer,
                                           const typename Reducer::state_type& state) {
  return any_node<false>(reducer, state, Overflows{});
}

}  // namespace blockfold::detail
