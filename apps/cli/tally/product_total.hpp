#pragma once

#include <cmath>

#include <blockfold/reducer/exact/formulas.hpp>

namespace cli {

/// The exact sum of products of two doubles. Each is rounded to a double's digits, but cannot overflow or
/// underflow, so a weighted mean is right even if the sum itself is out of range.
struct ProductTotal {
  using Unbounded = blockfold::detail::Unbounded;
  using Plain = blockfold::detail::LongAccumulator<1>;

  blockfold::detail::LongAccumulator<2> total{};

  /// Whether a double would lose some of the product.
  static bool is_out_of_range(double a, double b) {
    return !std::isnormal(a * b) && a != 0 && b != 0 && std::isfinite(a) && std::isfinite(b);
  }

  void add(double a, double b) {
    if (is_out_of_range(a, b)) return total.add(Unbounded::of(a).times(Unbounded::of(b)));
    total.add(a * b);
  }

  /// A sum of products that were in range.
  void add(const Plain& products) {
    for (int digit = 0; digit < Plain::size; ++digit) {
      if (products.digits[digit] != 0) total.add(products.digits[digit], Plain::lowest + 32 * digit);
    }
    total.special |= products.special;
  }

  void merge(const ProductTotal& other) { total.add(other.total); }

  double sum() const {
    return total.special != 0 ? total.special_value<double>() : total.value().rounded<double>();
  }

  /// `weights` are positive.
  double mean(const Plain& weights) const {
    const Unbounded divisor = weights.value();
    if (weights.special != 0 || divisor.mantissa == 0) return std::nan("");
    return total.special != 0 ? sum() : total.value().divided_by(divisor).rounded<double>();
  }
};

}  // namespace cli
