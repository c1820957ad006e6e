#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <blockfold/detail/reducer/exact/formulas.hpp>
#include <blockfold/detail/reducer/terms.hpp>
#include <blockfold/detail/support/parts.hpp>

// The terms and the formulas of an exact covariance and correlation.

namespace blockfold::detail {

/// A number as a sum of pieces so short that a double holds the product of any two.
template <class N>
struct ShortPieces {
  using T = typename N::element;
  static constexpr int count = WideIntegers<N>                                       ? 3
                               : std::numeric_limits<typename N::value>::digits > 26 ? 2
                                                                                     : 1;

  KOKKOS_FORCEINLINE_FUNCTION static double piece(const T& cell, [[maybe_unused]] int n) {
    if constexpr (count == 3) {
      return IntegerPowers<N, 1>::term(cell, n);
    } else if constexpr (count == 2) {
      // Rounding the upper half to nearest leaves 26 bits and a sign for the lower.
      constexpr std::uint64_t unit = std::uint64_t{1} << 27U;
      const auto bits = Kokkos::bit_cast<std::uint64_t>(N::template read<double>(cell));
      if (n == 0) return Kokkos::bit_cast<double>((bits + unit / 2) & ~(unit - 1));
      // Both operands are made of bits, so no compiler can fuse this with a product that gave the cell.
      const std::uint64_t power = bits >> 52U << 52U;
      return Kokkos::bit_cast<double>(power | (bits & (unit - 1))) -
             Kokkos::bit_cast<double>(power | (bits & unit / 2) << 1U);
    } else {
      return N::template read<double>(cell);
    }
  }

  /// With every bit, if it is finite.
  KOKKOS_FUNCTION static Unbounded whole(const T& cell) {
    if constexpr (WideIntegers<N>) {
      return {magnitude(N::read(cell)), 0, N::template read<double>(cell) < 0};
    } else {
      return Unbounded::of(N::template read<double>(cell));
    }
  }
};

/// The product of a cell's two numbers, with no rounding.
template <class X, class Y>
struct WholeProducts {
  static constexpr int degree = 2;
  static constexpr int count = ShortPieces<X>::count * ShortPieces<Y>::count;

  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static bool in_range(const Cell& cell) {
    return static_cast<bool>(
        static_cast<int>(is_moderate<square_range>(X::template read<double>(part_of<0>(cell)))) &
        static_cast<int>(is_moderate<square_range>(Y::template read<double>(part_of<1>(cell)))));
  }

  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static double term(const Cell& cell, int n) {
    return ShortPieces<X>::piece(part_of<0>(cell), n / ShortPieces<Y>::count) *
           ShortPieces<Y>::piece(part_of<1>(cell), n % ShortPieces<Y>::count);
  }

  template <bool Shared, class Total, class Cell>
  KOKKOS_FUNCTION static void add(Total& total, const Cell& cell) {
    if (!is_finite(X::template read<double>(part_of<0>(cell))) ||
        !is_finite(Y::template read<double>(part_of<1>(cell))))
      return total.template add<Shared>(quiet_nan<double>());
    const Unbounded x = ShortPieces<X>::whole(part_of<0>(cell));
    const Unbounded y = ShortPieces<Y>::whole(part_of<1>(cell));
    for (unsigned x_shift = 0; x_shift < 64; x_shift += 32) {
      for (unsigned y_shift = 0; y_shift < 64; y_shift += 32) {
        total.template add<Shared>(Unbounded{
            (x.mantissa >> x_shift & 0xffffffffU) * (y.mantissa >> y_shift & 0xffffffffU),
            x.exponent + y.exponent + static_cast<int>(x_shift + y_shift), x.negative != y.negative});
      }
    }
  }
};

template <class Result>
struct ExactCovariance {
  bool sample = false;

  bool parameters() const { return sample; }

  KOKKOS_FUNCTION Result operator()(const LongAccumulator<1>& x, const LongAccumulator<1>& y,
                                    const LongAccumulator<2>& products, std::int64_t count) const {
    const std::int64_t divisor = count - (sample ? 1 : 0);
    if (divisor <= 0 || products.special != 0) return quiet_nan<Result>();
    const Unbounded spread = comoment(x, y, products, count);
    return spread.divided_by(amount_of(count)).divided_by(amount_of(divisor)).rounded<Result>();
  }
};

template <class Result>
struct ExactCorrelation {
  KOKKOS_FUNCTION Result operator()(const LongAccumulator<1>& x, const LongAccumulator<1>& y,
                                    const LongAccumulator<2>& products, const LongAccumulator<2>& x_squares,
                                    const LongAccumulator<2>& y_squares, std::int64_t count) const {
    if (products.special != 0) return quiet_nan<Result>();
    const Unbounded xx = comoment(x, x, x_squares, count);
    const Unbounded yy = comoment(y, y, y_squares, count);
    const Unbounded xy = comoment(x, y, products, count);
    if (xx.mantissa == 0 || yy.mantissa == 0) return quiet_nan<Result>();
    if (xy.mantissa == 0) return 0;
    // The quotients keep 63 bits, so the square of a perfect correlation rounds to 1.
    Unbounded result = xy.divided_by(xx).divided_by(yy.divided_by(xy)).root();
    result.negative = xy.negative;
    return result.rounded<Result>();
  }
};

}  // namespace blockfold::detail
