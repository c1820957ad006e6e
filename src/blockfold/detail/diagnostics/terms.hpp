#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <blockfold/core/weighted_value.hpp>
#include <blockfold/detail/diagnostics/language/plan.hpp>
#include <blockfold/detail/reducer/exact/comoments.hpp>
#include <blockfold/detail/reducer/terms.hpp>

// The terms of each kind of total. detail/reducer/terms.hpp describes their interface, and has most of them.

namespace blockfold::detail::diagnostics {

using Reals = Numbers<double>;

struct Magnitudes : Values {
  KOKKOS_FORCEINLINE_FUNCTION static double term(double cell, int /*n*/) { return magnitude(cell); }

  template <bool Shared, class Total>
  KOKKOS_FUNCTION static void add(Total& total, double cell) {
    total.template add<Shared>(magnitude(cell));
  }
};

/// The product of three numbers, with no rounding.
struct WholeTriples {
  using Cell = Kokkos::Array<double, 3>;
  static constexpr int degree = 3;
  static constexpr int count = 4;

  KOKKOS_FORCEINLINE_FUNCTION static bool in_range(const Cell& cell) {
    return static_cast<bool>(static_cast<int>(is_moderate<250>(cell[0])) &
                             static_cast<int>(is_moderate<250>(cell[1])) &
                             static_cast<int>(is_moderate<250>(cell[2])));
  }

  /// What the rounding of a product lost, by Dekker's method. The library is built without contraction.
  KOKKOS_FORCEINLINE_FUNCTION static double error_of(double a, double b) {
    const auto half = [](double number, int which) { return ShortPieces<Reals>::piece(number, which); };
    return half(a, 0) * half(b, 0) - a * b + half(a, 0) * half(b, 1) + half(a, 1) * half(b, 0) +
           half(a, 1) * half(b, 1);
  }

  /// A product of two doubles is its rounded value and what that lost.
  KOKKOS_FORCEINLINE_FUNCTION static double term(const Cell& cell, int n) {
    const double pair = n < 2 ? cell[0] * cell[1] : error_of(cell[0], cell[1]);
    return n % 2 == 0 ? pair * cell[2] : error_of(pair, cell[2]);
  }

  /// Each mantissa is cut into three digits, so that a product of any three fits a word.
  template <bool Shared, class Total>
  KOKKOS_FUNCTION static void add(Total& total, const Cell& cell) {
    if (!is_finite(cell[0]) || !is_finite(cell[1]) || !is_finite(cell[2]))
      return total.template add<Shared>(quiet_nan<double>());
    constexpr unsigned digit_bits = 18;
    for (unsigned choice = 0; choice < 27; ++choice) {
      Unbounded product{1};
      for (unsigned factor = 0, rest = choice; factor < 3; ++factor, rest /= 3) {
        const Unbounded number = Unbounded::of(cell[factor]);
        const unsigned shift = rest % 3 * digit_bits;
        product = {product.mantissa * (number.mantissa >> shift & ((1U << digit_bits) - 1)),
                   product.exponent + number.exponent + static_cast<int>(shift),
                   product.negative != number.negative};
      }
      if (product.mantissa != 0) total.template add<Shared>(product);
    }
  }
};

/// The columns of a leaf's fields. Those that it lacks are null.
struct Inputs {
  const double* x;
  const double* y;
  const double* weight;
  const double* mask;

  KOKKOS_FORCEINLINE_FUNCTION void read(int index, double& cell) const { cell = x[index]; }
  KOKKOS_FORCEINLINE_FUNCTION void read(int index, Weighted<double>& cell) const {
    cell = {x[index], weight[index]};
  }
  KOKKOS_FORCEINLINE_FUNCTION void read(int index, Kokkos::Array<double, 2>& cell) const {
    cell = {x[index], y[index]};
  }
  KOKKOS_FORCEINLINE_FUNCTION void read(int index, WholeTriples::Cell& cell) const {
    cell = {x[index], y[index], weight[index]};
  }

  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION Cell cell(int index) const {
    Cell value{};
    read(index, value);
    return value;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool keeps(int index) const { return mask == nullptr || mask[index] != 0; }
};

template <class T, class C = double>
struct TermsOf {
  using Terms = T;
  using Cell = C;
  using Total = LongAccumulator<Terms::degree>;
};

/// Calls `visit` with the `TermsOf` a kind of total.
template <class Visit>
auto with_terms(Leaf::Kind kind, const Visit& visit) {
  using enum Leaf::Kind;
  switch (kind) {
    case magnitudes:
      return visit(TermsOf<Magnitudes>{});
    case squares:
      return visit(TermsOf<RoundedSquares>{});
    case whole_squares:
      return visit(TermsOf<WholeSquares>{});
    case products:
      return visit(TermsOf<Products<Reals>, Weighted<double>>{});
    case product_magnitudes:
      return visit(TermsOf<Products<Reals, true>, Weighted<double>>{});
    case weighted_squares:
      return visit(TermsOf<WeightedSquares<Reals>, Weighted<double>>{});
    case whole_products:
      return visit(TermsOf<WholeProducts<Reals, Reals>, Kokkos::Array<double, 2>>{});
    case whole_triples:
      return visit(TermsOf<WholeTriples, WholeTriples::Cell>{});
    default:
      return visit(TermsOf<Values>{});
  }
}

/// Calls `visit` with a zero of the leaf's type of `LongAccumulator`.
template <class Visit>
void with_total(const Leaf& leaf, const Visit& visit) {
  const int degree = with_terms(leaf.kind, [](auto of) { return decltype(of)::Terms::degree; });
  if (degree == 1) return visit(LongAccumulator<1>{});
  if (degree == 2) return visit(LongAccumulator<2>{});
  visit(LongAccumulator<3>{});
}

}  // namespace blockfold::detail::diagnostics
