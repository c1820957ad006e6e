#include <cmath>
#include <limits>
#include <utility>

#include "support/check.hpp"
#include "support/exact_oracle.hpp"
#include "support/rows.hpp"

// No intermediate may spoil a result that a double can hold.

namespace test::range {
namespace {

using Limits = std::numeric_limits<double>;

constexpr int length = 1100;

/// Within rounding of the true value, which may be subnormal or overflow.
testing::AssertionResult near(double actual, long double expected, long double scale) {
  const auto rounded = static_cast<double>(expected);
  if (std::isinf(rounded)) return identical(actual, rounded);
  return close(actual, expected, scale + 1e13L * length * Limits::denorm_min());
}

testing::AssertionResult near(double actual, long double expected) {
  return near(actual, expected, expected);
}

std::vector<double> magnitudes(std::vector<double> values) {
  for (double& value : values) value = std::fabs(value);
  return values;
}

template <class T>
struct Cases {
  Rows<T> values;
  Rows<double> weights;
  std::vector<Moments> right;

  void add(const std::vector<T>& row, const std::vector<double>& row_weights = {}) {
    values.push_back(row);
    weights.push_back(row_weights);
    right.push_back(true_moments(row, row_weights));
  }
};

Cases<double> extreme_values() {
  std::mt19937_64 random(1);
  Cases<double> cases;
  for (const auto& [lowest, highest] :
       {std::pair{1020, 1023}, {505, 510}, {0, 3}, {-530, -520}, {-1074, -1060}, {-1074, 1023}}) {
    cases.add(spread_values<double>(length, lowest, highest, random));
    cases.add(magnitudes(cases.values.back()));
  }
  std::vector<double> row(length, Limits::max());
  cases.add(row);
  std::fill(row.begin() + length / 2, row.end(), -Limits::max());
  cases.add(row);
  // One square overflows, but not the variance.
  for (const int place : {0, 700, length - 1}) {
    row = spread_values<double>(length, 0, 3, random);
    row[place] = 0x1p515;
    cases.add(row);
  }
  return cases;
}

Cases<double> extreme_weights() {
  std::mt19937_64 random(2);
  Cases<double> cases;
  for (const int value : {-1070, -660, 0, 505, 1020}) {
    for (const int weight : {-1070, -500, 0, 500, 1020}) {
      cases.add(spread_values<double>(length, value, value + 3, random),
                magnitudes(spread_values<double>(length, weight, weight + 3, random)));
    }
  }
  for (const int reach : {100, 500, 1023}) {
    cases.add(spread_values<double>(length, -reach, reach, random),
              magnitudes(spread_values<double>(length, -1074, 1023, random)));
  }
  return cases;
}

TEST(Range, MeansAndVariances) {
  const auto cases = extreme_values();
  const auto cells = array_of(cases.values);
  const auto expect = [&](int row, double mean, double variance) {
    EXPECT_TRUE(near(mean, cases.right[row].mean, cases.right[row].mean_magnitude));
    EXPECT_TRUE(near(variance, cases.right[row].variance));
  };
  check_each_row(cells, expect, bf::Mean{}, bf::Variance{});
  check_each_row(masked(cells, Limits::quiet_NaN()), expect, bf::Mean{}, bf::Variance{});
  check_grouped_rows(cells, expect, bf::Mean{}, bf::Variance{});

  const auto alone = bf::team_reducer<double>(bf::Mean{}, bf::Variance{});
  for (int row = 0; row < cells.extent(0); ++row) {
    SCOPED_TRACE(row);
    const auto [mean, variance] = alone(length, CellsOfRow{cells, row});
    expect(row, mean, variance);
    const auto part = [&](int begin, int end) {
      return bf::reduce_state(Host(), cells.sub({{row, begin}, {row + 1, end}}), bf::Mean{}, bf::Variance{});
    };
    auto state = part(0, 1);
    state.merge(part(1, 600));
    state.merge(part(600, length));
    expect(row, std::get<0>(state.finish()), std::get<1>(state.finish()));
  }
}

TEST(Range, ALoneMeanOfEachColumn) {
  const auto cases = extreme_values();
  const RowArray<double> columns("columns", {length, cases.values.size()});
  bf::for_each(Host(), columns, [&](int j, int i) { columns(j, i) = cases.values[i][j]; });
  for_each_engine([&](const auto& engine) {
    const auto means = bf::reduce(engine, columns, bf::keep_axes(1), bf::Mean{});
    for (int i = 0; i < means.size(); ++i)
      EXPECT_TRUE(near(means(i), cases.right[i].mean, cases.right[i].mean_magnitude)) << i;
  });
}

TEST(Range, ExactMeansAndVariances) {
  const auto cases = extreme_values();
  const auto expect = [&](int row, double mean, double variance) {
    EXPECT_TRUE(within_ulps(mean, static_cast<double>(cases.right[row].mean), 1));
    EXPECT_TRUE(within_ulps(variance, static_cast<double>(cases.right[row].variance), 1));
  };
  check_each_row(array_of(cases.values), expect, exact(bf::Mean{}), exact(bf::Variance{}));
}

TEST(Range, WeightedForms) {
  const auto cases = extreme_weights();
  const auto expect = [&](int row, double sum, double mean, double l1, double l2, double rms,
                          double variance) {
    const Moments& right = cases.right[row];
    EXPECT_TRUE(near(sum, right.sum, right.l1));
    EXPECT_TRUE(near(mean, right.mean, right.mean_magnitude));
    EXPECT_TRUE(near(l1, right.l1));
    EXPECT_TRUE(near(l2, right.l2));
    EXPECT_TRUE(near(rms, right.rms));
    EXPECT_TRUE(near(variance, right.variance));
  };
  const auto values = array_of(cases.values);
  const auto weights = array_of(cases.weights);
  check_each_row(bf::weighted(values, weights), expect, bf::Sum{}, bf::Mean{}, bf::NormL1{}, bf::NormL2{},
                 bf::Rms{}, bf::Variance{});
  check_grouped_rows(bf::weighted(masked(values, Limits::quiet_NaN()), masked(weights, -1.0)), expect,
                     bf::Sum{}, bf::Mean{}, bf::NormL1{}, bf::NormL2{}, bf::Rms{}, bf::Variance{});
}

TEST(Range, TheVarianceOfLightCellsBesideAHeavyOne) {
  std::mt19937_64 random(3);
  Cases<double> cases;
  for (int row = 0; row < 20; ++row) {
    auto weights = magnitudes(spread_values<double>(length, -200, -190, random));
    weights[random() % length] = std::fabs(spread_values<double>(1, 0, 0, random)[0]);
    cases.add(spread_values<double>(length, 0, 3, random), weights);
  }
  const auto expect = [&](int row, auto... results) {
    EXPECT_TRUE(near(std::get<5>(std::tuple(results...)), cases.right[row].variance));
  };
  check_each_row(bf::weighted(array_of(cases.values), array_of(cases.weights)), expect, bf::Sum{}, bf::Mean{},
                 bf::NormL1{}, bf::NormL2{}, bf::Rms{}, bf::Variance{});
}

TEST(Range, ExactWeightedFormsRoundEachProductTo53Bits) {
  const auto cases = extreme_weights();
  std::vector<ExactAnswers<double>> right(cases.values.size());
  for (std::size_t row = 0; row < right.size(); ++row)
    right[row] = exact_oracle(cases.values[row], cases.weights[row]);
  const auto expect = [&](int row, double sum, double mean, double l1, double l2, double rms) {
    EXPECT_TRUE(within_ulps(sum, right[row].sum, 0));
    EXPECT_TRUE(within_ulps(mean, right[row].mean, 1));
    EXPECT_TRUE(within_ulps(l1, right[row].l1, 0));
    EXPECT_TRUE(within_ulps(l2, right[row].l2, 2));
    EXPECT_TRUE(within_ulps(rms, right[row].rms, 2));
  };
  check_each_row(bf::weighted(array_of(cases.values), array_of(cases.weights)), expect, exact(bf::Sum{}),
                 exact(bf::Mean{}), exact(bf::NormL1{}), exact(bf::NormL2{}), exact(bf::Rms{}));
}

TEST(Range, NormLp) {
  const auto cases = extreme_weights();
  std::vector<std::array<long double, 4>> right(cases.values.size());
  for (std::size_t row = 0; row < right.size(); ++row) {
    const auto& values = cases.values[row];
    right[row] = {true_norm(0.5, values, cases.weights[row]), true_norm(3, values, cases.weights[row]),
                  true_norm(0.5, values), true_norm(3, values)};
  }
  const auto expect = [&](int row, auto... results) {
    const std::array norms{results...};
    for (int n = 0; n < 4; ++n) EXPECT_TRUE(near(norms[n], right[row][n])) << n;
  };
  check_each_row(bf::weighted(array_of(cases.values), array_of(cases.weights)), expect, bf::NormLp{0.5},
                 bf::NormLp{3}, bf::unweighted(bf::NormLp{0.5}), bf::unweighted(bf::NormLp{3}));
}

/// Some rows use every bit, and others differ only in bits that a double drops.
template <class T>
Cases<T> wide_integers(bool weighted) {
  std::mt19937_64 random(4);
  Cases<T> cases;
  std::vector<T> row(length);
  std::vector<double> weights(weighted ? length : 0);
  const auto add = [&](const auto& make) {
    for (int i = 0; i < length; ++i) row[i] = static_cast<T>(make(i));
    for (double& weight : weights) weight = std::ldexp(1.0, 1000 + static_cast<int>(random() % 3));
    cases.add(row, weights);
  };
  add([&](int) { return random(); });
  add([&](int) { return std::numeric_limits<T>::max() - random() % 50; });
  add([&](int) { return std::numeric_limits<T>::min() + random() % 50; });
  add([&](int) { return 1'700'000'000'000'000'000 + random() % 5000; });
  add([&](int i) { return i % 2 == 0 ? (1LL << 62) + 1 : -(1LL << 62); });
  return cases;
}

template <class T>
void check_wide_integers() {
  const auto cases = wide_integers<T>(false);
  const auto expect = [&](int row, double mean, double variance, double exact_mean, double exact_variance,
                          double exact_rms) {
    const Moments& right = cases.right[row];
    EXPECT_TRUE(within_ulps(mean, static_cast<double>(right.mean), 2));
    EXPECT_TRUE(close(variance, right.variance, 1e4 * right.variance));
    EXPECT_TRUE(within_ulps(exact_mean, static_cast<double>(right.mean), 1));
    EXPECT_TRUE(within_ulps(exact_variance, static_cast<double>(right.variance), 1));
    EXPECT_TRUE(within_ulps(exact_rms, static_cast<double>(right.rms), 2));
  };
  check_each_row(array_of(cases.values), expect, bf::Mean{}, bf::Variance{}, exact(bf::Mean{}),
                 exact(bf::Variance{}), exact(bf::Rms{}));
}

TEST(Range, SignedIntegers) { check_wide_integers<std::int64_t>(); }
TEST(Range, UnsignedIntegers) { check_wide_integers<std::uint64_t>(); }

TEST(Range, WeightedIntegers) {
  // The weights are powers of two, so no product rounds.
  const auto cases = wide_integers<std::int64_t>(true);
  const auto expect = [&](int row, double mean, double variance, double exact_mean) {
    const Moments& right = cases.right[row];
    EXPECT_TRUE(near(mean, right.mean, right.mean_magnitude));
    EXPECT_TRUE(close(variance, right.variance, 1e4 * right.variance));
    EXPECT_TRUE(within_ulps(exact_mean, static_cast<double>(right.mean), 1));
  };
  check_each_row(bf::weighted(array_of(cases.values), array_of(cases.weights)), expect, bf::Mean{},
                 bf::Variance{}, exact(bf::Mean{}));
}

}  // namespace
}  // namespace test::range
