#include "support/exact_oracle.hpp"

#include <mpfr.h>

#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

namespace test {
namespace {

/// Wide enough for any sum of products of three doubles.
class Big {
 public:
  explicit Big(double value = 0) {
    mpfr_init2(number_, 7000);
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
    mpfr_add_d(sum, sum, value * weight, MPFR_RNDN);
    mpfr_add_d(magnitudes, magnitudes, std::fabs(value) * weight, MPFR_RNDN);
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
template testing::AssertionResult within_ulps(float, float, int);
template testing::AssertionResult within_ulps(double, double, int);
template std::vector<float> spread_values(std::int64_t, int, int, std::mt19937_64&);
template std::vector<double> spread_values(std::int64_t, int, int, std::mt19937_64&);

}  // namespace test
