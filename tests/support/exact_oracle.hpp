#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <vector>

// The right answers of the exact reducers, from MPFR.

namespace test {

template <class T>
struct ExactAnswers {
  T sum, mean, l1, l2, rms, variance, sample_variance;
};

/// Each is the true value rounded once. With weights, each product of a value and its weight is first rounded
/// to 53 bits, and there are no variances.
template <class T>
ExactAnswers<T> exact_oracle(const std::vector<T>& values, const std::vector<double>& weights = {});

/// In `long double`, so that they may be beyond the range of `double`.
struct Moments {
  long double sum, mean, l1, l2, rms, variance, mean_magnitude;
};

/// Of doubles or 64-bit integers, with no rounding before the last.
template <class T>
Moments true_moments(const std::vector<T>& values, const std::vector<double>& weights = {});

struct TrueComoments {
  double covariance, sample_covariance, correlation;
  /// The product of the standard deviations.
  long double scale;
};

/// Of doubles or 64-bit integers, with no rounding before the last.
TrueComoments true_comoments(const std::vector<long double>& x, const std::vector<long double>& y,
                             const std::vector<double>& weights = {});

/// (Σ w |x|^p)^(1/p)
long double true_norm(double p, const std::vector<double>& values, const std::vector<double>& weights = {});

/// At most `ulps` representable values apart. A NaN must be the positive quiet one.
template <class T>
testing::AssertionResult within_ulps(T actual, T expected, int ulps);

/// Seeded values of either sign with full mantissas, and exponents from `lowest` to `highest`.
template <class T>
std::vector<T> spread_values(std::int64_t count, int lowest, int highest, std::mt19937_64& random);

}  // namespace test
