#include "support/quantile_oracle.hpp"

#include <mpfr.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <utility>

namespace test {

template <class T>
T sorted_median(std::vector<T> values) {
  if (values.empty()) return std::numeric_limits<T>::quiet_NaN();
  std::ranges::sort(values);
  const std::size_t half = values.size() / 2;
  return values.size() % 2 == 1 ? values[half] : (values[half - 1] + values[half]) / 2;
}

template <class T>
std::vector<T> sorted_quantiles(std::vector<T> values, const std::vector<double>& shares) {
  std::vector<T> results(shares.size(), std::numeric_limits<T>::quiet_NaN());
  std::ranges::sort(values);
  for (std::size_t at = 0; at < shares.size() && !values.empty(); ++at) {
    // Each product is stored, so that none is fused with a sum.
    const volatile double place = static_cast<double>(values.size() - 1) * shares[at];
    const double fraction = place - std::floor(place);
    const T low = values[static_cast<std::size_t>(std::floor(place))];
    const T high = values[static_cast<std::size_t>(std::ceil(place))];
    const volatile T step = (high - low) * static_cast<T>(fraction < 0.5 ? fraction : 1 - fraction);
    results[at] = fraction < 0.5 ? low + step : high - step;
  }
  return results;
}

template float sorted_median(std::vector<float>);
template double sorted_median(std::vector<double>);
template std::vector<float> sorted_quantiles(std::vector<float>, const std::vector<double>&);
template std::vector<double> sorted_quantiles(std::vector<double>, const std::vector<double>&);

std::vector<double> weighted_quantiles(const std::vector<double>& values, const std::vector<double>& weights,
                                       const std::vector<double>& shares) {
  std::vector<std::pair<double, double>> cells;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    if (weights[cell] > 0) cells.emplace_back(values[cell], weights[cell]);
  }
  std::ranges::sort(cells);
  std::vector<double> results(shares.size(), std::numeric_limits<double>::quiet_NaN());
  mpfr_t total;
  mpfr_t left;
  constexpr int bits = 3400;
  mpfr_init2(total, bits);
  mpfr_init2(left, bits);
  mpfr_set_zero(total, 1);
  for (const auto& cell : cells) mpfr_add_d(total, total, cell.second, MPFR_RNDN);
  for (std::size_t at = 0; at < shares.size(); ++at) {
    mpfr_mul_d(left, total, shares[at], MPFR_RNDN);
    for (const auto& [value, weight] : cells) {
      results[at] = value;
      mpfr_sub_d(left, left, weight, MPFR_RNDN);
      if (mpfr_cmp_d(left, 0) <= 0) break;
    }
  }
  mpfr_clear(total);
  mpfr_clear(left);
  return results;
}

const std::vector<std::string>& quantile_patterns() {
  static const std::vector<std::string> names{"random",     "sorted", "constant", "floored",
                                              "few values", "wide",   "periodic"};
  return names;
}

std::vector<double> patterned(const std::string& pattern, std::size_t count) {
  std::mt19937_64 random(count);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<double> values(count);
  for (std::size_t cell = 0; cell < count; ++cell) {
    double value = uniform(random);
    if (pattern == "sorted") value = 0.1 * static_cast<double>(cell) - 7;
    if (pattern == "constant") value = 0.3;
    if (pattern == "floored") value = std::max(value, 1e-9);
    if (pattern == "few values") value = std::floor(40 * value);
    if (pattern == "wide") value = std::ldexp(value, static_cast<int>(random() % 200) - 100);
    if (pattern == "periodic") value += static_cast<double>(cell % 64);
    values[cell] = value;
  }
  return values;
}

const std::vector<std::string>& weight_patterns() {
  static const std::vector<std::string> names{"equal", "random", "sparse", "wide", "subnormal", "one heavy"};
  return names;
}

std::vector<double> patterned_weights(const std::string& pattern, std::size_t count) {
  std::mt19937_64 random(count + 1);
  std::uniform_real_distribution<double> uniform(0, 1);
  std::vector<double> weights(count);
  for (std::size_t cell = 0; cell < count; ++cell) {
    double weight = uniform(random);
    if (pattern == "equal") weight = 0.1;
    if (pattern == "sparse") weight = cell % 5003 == 1 ? 1e-200 * weight : -0.0;
    if (pattern == "wide") weight = std::ldexp(weight, static_cast<int>(random() % 2090) - 1066);
    if (pattern == "subnormal") weight *= 0x1p-1020;
    if (pattern == "one heavy" && cell == count / 3) weight = 1e100;
    weights[cell] = weight;
  }
  return weights;
}

}  // namespace test
