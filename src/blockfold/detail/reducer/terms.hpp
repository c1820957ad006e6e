#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <blockfold/detail/reducer/exact/unbounded.hpp>
#include <blockfold/detail/reducer/integers.hpp>
#include <blockfold/detail/reducer/term_ranges.hpp>
#include <blockfold/detail/support/floating.hpp>
#include <blockfold/detail/support/scaled.hpp>
#include <blockfold/reducer/builtin.hpp>

// What a cell adds to a total. Each kind has:
//
//   degree                    how many doubles are multiplied in a term
//   count                     how many doubles `term` gives for a cell
//   in_range(cell)            whether those can be computed without overflow or underflow
//   term(cell, n)             one of them
//   add<Shared>(total, cell)  adds the very same amount to a `LongAccumulator`, for any cell

namespace blockfold::detail {

/// Whether a value is zero or has a magnitude from 2^-`Limit` to 2^`Limit`. There is no branch, so that it
/// vectorises.
template <int Limit>
KOKKOS_FORCEINLINE_FUNCTION bool is_moderate(double value) {
  const auto size = static_cast<std::uint64_t>(bits_of(value) & Encoding<double>::magnitude);
  constexpr std::uint64_t lower = std::uint64_t{1023 - Limit} << 52U;
  return static_cast<bool>(static_cast<int>(size - lower <= std::uint64_t{2 * Limit} << 52U) |
                           static_cast<int>(size == 0));
}

/// A `float` or `double` itself.
struct Values {
  static constexpr int degree = 1;
  static constexpr int count = 1;

  KOKKOS_FORCEINLINE_FUNCTION static bool in_range(double cell) { return is_moderate<900>(cell); }
  KOKKOS_FORCEINLINE_FUNCTION static double term(double cell, int /*n*/) { return cell; }

  template <bool Shared, class Total>
  KOKKOS_FUNCTION static void add(Total& total, double cell) {
    total.template add<Shared>(cell);
  }
};

/// Its square, rounded to 53 bits, which for a `float` is no rounding.
struct RoundedSquares {
  static constexpr int degree = 2;
  static constexpr int count = 1;

  KOKKOS_FORCEINLINE_FUNCTION static bool in_range(double cell) { return is_moderate<square_range>(cell); }
  KOKKOS_FORCEINLINE_FUNCTION static double term(double cell, int /*n*/) { return cell * cell; }

  template <bool Shared, class Total>
  KOKKOS_FUNCTION static void add(Total& total, double cell) {
    if (!is_finite(cell)) return total.template add<Shared>(magnitude(cell));
    total.template add<Shared>(Unbounded::of(cell).times(Unbounded::of(cell)));
  }
};

/// Its square with no rounding, from the products of its two halves.
struct WholeSquares : RoundedSquares {
  static constexpr int count = 3;

  KOKKOS_FORCEINLINE_FUNCTION static double term(double cell, int n) {
    // Rounding the upper half to nearest leaves 26 bits and a sign for the lower.
    constexpr std::uint64_t unit = std::uint64_t{1} << 27U;
    const auto high =
        Kokkos::bit_cast<double>((Kokkos::bit_cast<std::uint64_t>(cell) + unit / 2) & ~(unit - 1));
    const double low = strict_sum(cell, -high);
    return n == 0 ? high * high : n == 1 ? 2 * high * low : low * low;
  }

  template <bool Shared, class Total>
  KOKKOS_FUNCTION static void add(Total& total, double cell) {
    if (!is_finite(cell)) return total.template add<Shared>(magnitude(cell));
    const Unbounded number = Unbounded::of(cell);
    const std::uint64_t high = number.mantissa >> 32U;
    const std::uint64_t low = number.mantissa & 0xffffffffU;
    total.template add<Shared>(Unbounded{high * high, 2 * number.exponent + 64});
    total.template add<Shared>(Unbounded{high * low, 2 * number.exponent + 33});
    total.template add<Shared>(Unbounded{low * low, 2 * number.exponent});
  }
};

/// A 64-bit integer, or its square, with no rounding: from three digits, whose products a double holds.
template <class N, int Degree>
struct IntegerPowers {
  using Cell = typename N::element;
  static constexpr int degree = Degree;
  static constexpr int count = 2 * Degree + 1;

  KOKKOS_FORCEINLINE_FUNCTION static bool in_range(const Cell& /*cell*/) { return true; }

  KOKKOS_FORCEINLINE_FUNCTION static double term(const Cell& cell, int n) {
    const auto value = N::read(cell);
    const double digits[] = {static_cast<double>(static_cast<int>(value & 0x1fffff)),
                             static_cast<double>(static_cast<int>(value >> 21 & 0x1fffff)) * 0x1p21,
                             static_cast<double>(static_cast<int>(value >> 42)) * 0x1p42};
    if constexpr (Degree == 1) {
      return digits[n];
    } else {
      const int low = n / 2;
      return digits[low] * digits[n - low] * (n % 2 + 1) + (n == 2 ? 2 * digits[0] * digits[2] : 0);
    }
  }

  template <bool Shared, class Total>
  KOKKOS_FUNCTION static void add(Total& total, const Cell& cell) {
    for (int n = 0; n < count; ++n) total.template add<Shared>(term(cell, n));
  }
};

/// A `Weighted` cell's value, or its magnitude, times its weight. The product is rounded to 53 bits, with no
/// limit on its exponent. What a double cannot hold of a 64-bit integer makes a second product.
template <class N, bool Magnitudes = false>
struct Products {
  static constexpr int degree = 2;
  static constexpr int count = WideIntegers<N> ? 2 : 1;

  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static bool in_range(const Cell& cell) {
    // An integer's second product is zero or at least 2^-64 of the first, which the limit leaves room for.
    const double product = term(cell, 0);
    return static_cast<bool>(static_cast<int>(is_moderate<900>(product)) &
                             (static_cast<int>(product != 0) | static_cast<int>(factor(cell, 0) == 0) |
                              static_cast<int>(cell.weight == 0)));
  }

  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static double term(const Cell& cell, int n) {
    return factor(cell, n) * cell.weight;
  }

  template <bool Shared, class Total, class Cell>
  KOKKOS_FUNCTION static void add(Total& total, const Cell& cell) {
    if (!is_finite(factor(cell, 0)) || !is_finite(cell.weight))
      return total.template add<Shared>(term(cell, 0));
    for (int n = 0; n < count; ++n) {
      const double product = term(cell, n);
      total.template add<Shared>(Scaled<double>::is_safe(product)
                                     ? Unbounded::of(product)
                                     : Unbounded::of(factor(cell, n)).times(Unbounded::of(cell.weight)));
    }
  }

 private:
  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static double factor(const Cell& cell, [[maybe_unused]] int n) {
    const auto whole = N::template read<double>(cell.value);
    if constexpr (WideIntegers<N>) {
      const auto low = N::read(cell.value) % (std::int64_t{1} << 32);
      const double rest = strict_sum(strict_sum(static_cast<double>(N::read(cell.value) - low), -whole),
                                     static_cast<double>(low));
      if (n == 1) return Magnitudes && whole < 0 ? -rest : rest;
    }
    return Magnitudes ? magnitude(whole) : whole;
  }
};

/// The square of a `Weighted` cell's value, times its weight. Each of the two products is rounded to 53 bits.
template <class N>
struct WeightedSquares {
  static constexpr int degree = 3;
  static constexpr int count = 1;

  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static bool in_range(const Cell& cell) {
    return static_cast<bool>(static_cast<int>(is_moderate<weighted_square_range>(value(cell))) &
                             static_cast<int>(is_moderate<weighted_square_range>(weight(cell))));
  }

  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static double term(const Cell& cell, int /*n*/) {
    return as_rounded(value(cell) * value(cell)) * weight(cell);
  }

  template <bool Shared, class Total, class Cell>
  KOKKOS_FUNCTION static void add(Total& total, const Cell& cell) {
    if (!is_finite(value(cell)) || !is_finite(weight(cell)))
      return total.template add<Shared>(magnitude(value(cell)) * weight(cell));
    const Unbounded number = Unbounded::of(value(cell));
    total.template add<Shared>(number.times(number).times(Unbounded::of(weight(cell))));
  }

 private:
  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static double value(const Cell& cell) {
    return N::template read<double>(cell.value);
  }

  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static double weight(const Cell& cell) {
    return static_cast<double>(cell.weight);
  }
};

}  // namespace blockfold::detail
