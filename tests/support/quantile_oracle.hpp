#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

// Quantiles of finite values by sorting. They are NaN if there are no values.

namespace test {

/// NumPy's formulas, for `float` and `double`.
template <class T>
T sorted_median(std::vector<T> values);

template <class T>
std::vector<T> sorted_quantiles(std::vector<T> values, const std::vector<double>& shares);

/// It sums the weights in MPFR. With no weight at all, the quantiles are NaN.
std::vector<double> weighted_quantiles(const std::vector<double>& values, const std::vector<double>& weights,
                                       const std::vector<double>& shares);

/// Fields that a sample describes well or badly: "random", "sorted", "constant", "floored", "few values",
/// "wide" and "periodic".
const std::vector<std::string>& quantile_patterns();
std::vector<double> patterned(const std::string& pattern, std::size_t count);

/// Likewise "equal", "random", "sparse", "wide", "subnormal" and "one heavy".
const std::vector<std::string>& weight_patterns();
std::vector<double> patterned_weights(const std::string& pattern, std::size_t count);

/// So that a comparison tells the zeros apart, and finds NaN equal to itself.
template <class Values>
std::vector<std::uint64_t> bit_patterns(const Values& values) {
  std::vector<std::uint64_t> bits(values.size());
  for (std::size_t at = 0; at < bits.size(); ++at)
    bits[at] = std::bit_cast<std::uint64_t, double>(values.data()[at]);
  return bits;
}

}  // namespace test
