#include "support/exact_oracle.hpp"

#include <mpfr.h>

#include <bit>
#include <cmath>
#include <limits>
#include <string>
#include <type_traits>

namespace test {
namespace {

/// Wide enough for any sum of products of three doubles.
class Big {
 public:
  explicit Big(double value = 0, int bits = 7000) {
    mpfr_init2(number_, bits);
    mpfr_set_d(number_, value, MPFR_RNDN);
  }
  Big(const Big&) = delete;
  Big(Big&&) = delete;
  Big& operator=(const Big&) = delete;
  Big& operator=(Big&&) = delete;
  ~Big() { mpfr_clear(number_); }

  operator mpfr_ptr() { return number_; }

  template <class T>
  T rounded() {
    if (std::is_same_v<T, long double>) return static_cast<T>(mpfr_get_ld(number_, MPFR_RNDN));
    return std::is_same_v<T, float> ? mpfr_get_flt(number_, MPFR_RNDN)
                                    : static_cast<T>(mpfr_get_d(number_, MPFR_RNDN));
  }

 private:
  mpfr_t number_;
};

template <class T>
T quotient(Big& total, Big& amount, bool root = false) {
  Big result;
  mpfr_div(result, total, amount, MPFR_RNDN);
  if (root) mpfr_sqrt(result, result, MPFR_RNDN);
  return result.rounded<T>();
}

}  // namespace

template <class T>
ExactAnswers<T> exact_oracle(const std::vector<T>& values, const std::vector<double>& weights) {
  Big sum;
  Big magnitudes;
  Big squares;
  Big amount;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    const double value = values[cell];
    const double weight = weights.empty() ? 1 : weights[cell];
    Big product(value, 53);
    mpfr_mul_d(product, product, weight, MPFR_RNDN);
    mpfr_add(sum, sum, product, MPFR_RNDN);
    (std::signbit(value) ? mpfr_sub : mpfr_add)(magnitudes, magnitudes, product, MPFR_RNDN);
    mpfr_add_d(amount, amount, weight, MPFR_RNDN);
    Big square(value);
    mpfr_mul_d(square, square, value, MPFR_RNDN);
    mpfr_mul_d(square, square, weight, MPFR_RNDN);
    mpfr_add(squares, squares, square, MPFR_RNDN);
  }
  const auto count = static_cast<double>(values.size());
  Big spread;
  mpfr_fmms(spread, amount, squares, sum, sum, MPFR_RNDN);
  Big one(1);
  Big population(count * count);
  Big sample(count * (count - 1));
  return {sum.rounded<T>(),
          quotient<T>(sum, amount),
          magnitudes.rounded<T>(),
          quotient<T>(squares, one, true),
          quotient<T>(squares, amount, true),
          quotient<T>(spread, population),
          quotient<T>(spread, sample)};
}

template <class T>
Moments true_moments(const std::vector<T>& values, const std::vector<double>& weights) {
  Big sum;
  Big magnitudes;
  Big squares;
  Big amount;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    Big value(0, 64);
    if constexpr (std::is_floating_point_v<T>) {
      mpfr_set_d(value, values[cell], MPFR_RNDN);
    } else {
      mpfr_set_str(value, std::to_string(values[cell]).c_str(), 10, MPFR_RNDN);
    }
    const double weight = weights.empty() ? 1 : weights[cell];
    Big term(weight, 200);
    mpfr_add(amount, amount, term, MPFR_RNDN);
    mpfr_mul(term, term, value, MPFR_RNDN);
    mpfr_add(sum, sum, term, MPFR_RNDN);
    (values[cell] > 0 ? mpfr_add : mpfr_sub)(magnitudes, magnitudes, term, MPFR_RNDN);
    mpfr_mul(term, term, value, MPFR_RNDN);
    mpfr_add(squares, squares, term, MPFR_RNDN);
  }
  Big spread;
  mpfr_fmms(spread, amount, squares, sum, sum, MPFR_RNDN);
  mpfr_div(spread, spread, amount, MPFR_RNDN);
  Big one(1);
  using Long = long double;
  return {sum.rounded<Long>(),
          quotient<Long>(sum, amount),
          magnitudes.rounded<Long>(),
          quotient<Long>(squares, one, true),
          quotient<Long>(squares, amount, true),
          quotient<Long>(spread, amount),
          quotient<Long>(magnitudes, amount)};
}

TrueComoments true_comoments(const std::vector<long double>& x, const std::vector<long double>& y,
                             const std::vector<double>& weights) {
  Big amount;
  for (std::size_t cell = 0; cell < x.size(); ++cell)
    mpfr_add_d(amount, amount, weights.empty() ? 1 : weights[cell], MPFR_RNDN);
  const auto find_spread = [&](Big& spread, const std::vector<long double>& a,
                               const std::vector<long double>& b) {
    Big sums[3];
    for (std::size_t cell = 0; cell < a.size(); ++cell) {
      const long double factors[3][2] = {{a[cell], 1}, {b[cell], 1}, {a[cell], b[cell]}};
      for (int sum = 0; sum < 3; ++sum) {
        Big term(weights.empty() ? 1 : weights[cell], 200);
        for (const long double value : factors[sum]) {
          Big factor(0, 64);
          mpfr_set_ld(factor, value, MPFR_RNDN);
          mpfr_mul(term, term, factor, MPFR_RNDN);
        }
        mpfr_add(sums[sum], sums[sum], term, MPFR_RNDN);
      }
    }
    mpfr_fmms(spread, amount, sums[2], sums[0], sums[1], MPFR_RNDN);
    mpfr_div(spread, spread, amount, MPFR_RNDN);
    // An infinite value has no deviation from the mean.
    if (mpfr_inf_p(static_cast<mpfr_ptr>(spread))) mpfr_set_nan(spread);
  };
  Big xy;
  Big xx;
  Big yy;
  find_spread(xy, x, y);
  find_spread(xx, x, x);
  find_spread(yy, y, y);
  Big scale;
  mpfr_mul(scale, xx, yy, MPFR_RNDN);
  mpfr_sqrt(scale, scale, MPFR_RNDN);
  Big fewer(static_cast<double>(x.size()) - 1);
  return {quotient<double>(xy, amount), quotient<double>(xy, fewer), quotient<double>(xy, scale),
          quotient<long double>(scale, amount)};
}

long double true_norm(double p, const std::vector<double>& values, const std::vector<double>& weights) {
  constexpr int bits = 100;
  Big power(p, bits);
  Big total(0, bits);
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    Big term(std::fabs(values[cell]), bits);
    mpfr_pow(term, term, power, MPFR_RNDN);
    mpfr_mul_d(term, term, weights.empty() ? 1 : weights[cell], MPFR_RNDN);
    mpfr_add(total, total, term, MPFR_RNDN);
  }
  mpfr_d_div(power, 1, power, MPFR_RNDN);
  mpfr_pow(total, total, power, MPFR_RNDN);
  return total.rounded<long double>();
}

template <class T>
testing::AssertionResult within_ulps(T actual, T expected, int ulps) {
  bool close = std::bit_cast<std::uint64_t>(static_cast<double>(actual)) == 0x7ff8000000000000U;
  if (!std::isnan(expected)) {
    T nearer = actual;
    for (int step = 0; step < ulps; ++step) nearer = std::nextafter(nearer, expected);
    close = nearer == expected;
  }
  if (close) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << (std::ostringstream() << std::hexfloat << actual << " is not " << expected).str();
}

template <class T>
std::vector<T> spread_values(std::int64_t count, int lowest, int highest, std::mt19937_64& random) {
  constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  std::vector<T> values;
  for (std::int64_t index = 0; index < count; ++index) {
    const T mantissa = 1 + std::ldexp(static_cast<T>(random() >> (64U - fraction_bits)), -fraction_bits);
    const int exponent = lowest + static_cast<int>(random() % (highest - lowest + 1));
    values.push_back(std::ldexp(random() % 2 == 0 ? mantissa : -mantissa, exponent));
  }
  return values;
}

template ExactAnswers<float> exact_oracle(const std::vector<float>&, const std::vector<double>&);
template ExactAnswers<double> exact_oracle(const std::vector<double>&, const std::vector<double>&);
template Moments true_moments(const std::vector<double>&, const std::vector<double>&);
template Moments true_moments(const std::vector<std::int64_t>&, const std::vector<double>&);
template Moments true_moments(const std::vector<std::uint64_t>&, const std::vector<double>&);
template testing::AssertionResult within_ulps(float, float, int);
template testing::AssertionResult within_ulps(double, double, int);
template std::vector<float> spread_values(std::int64_t, int, int, std::mt19937_64&);
template std::vector<double> spread_values(std::int64_t, int, int, std::mt19937_64&);

}  // namespace test
