#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <fstream>
#include <iterator>
#include <limits>
#include <optional>
#include <sstream>

#include "support/check.hpp"
#include "support/exact_oracle.hpp"

namespace test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double greatest_double = std::numeric_limits<double>::max();
constexpr double least = std::numeric_limits<double>::denorm_min();

template <class Engine, class T>
ExactAnswers<T> all_exact(const Engine& engine, const std::vector<T>& values) {
  const auto [sum, mean, l1, peak, l2, rms, variance, sample] = bf::reduce(
      engine, view_of(values), exact(bf::Sum{}), exact(bf::Mean{}), exact(bf::NormL1{}), exact(bf::ArgMax{}),
      exact(bf::NormL2{}), exact(bf::Rms{}), exact(bf::Variance{}), exact(bf::Variance{.sample = true}));
  EXPECT_EQ(peak.found, !values.empty());
  return {sum, mean, l1, l2, rms, variance, sample};
}

/// Right in the first engine, and the same bits in every other, each with the values in another order.
template <class T>
void check_exact(std::vector<T> values) {
  const ExactAnswers<T> right = exact_oracle(values);
  std::optional<ExactAnswers<T>> first;
  std::mt19937_64 random(values.size());
  for_each_engine([&](const auto& engine) {
    if (testing::Test::HasFailure()) return;
    const ExactAnswers<T> got = all_exact(engine, values);
    if (!first) first = got;
    using Bytes = std::array<unsigned char, sizeof got>;
    EXPECT_EQ(std::bit_cast<Bytes>(got), std::bit_cast<Bytes>(*first));
    std::rotate(values.begin(), values.begin() + random() % (values.size() + 1), values.end());
    if (random() % 4 == 0) std::ranges::shuffle(values, random);
  });
  if (!first) return;
  EXPECT_TRUE(within_ulps(first->sum, right.sum, 0));
  EXPECT_TRUE(within_ulps(first->l1, right.l1, 0));
  EXPECT_TRUE(within_ulps(first->mean, right.mean, 1));
  EXPECT_TRUE(within_ulps(first->l2, right.l2, 2));
  EXPECT_TRUE(within_ulps(first->rms, right.rms, 2));
  EXPECT_TRUE(within_ulps(first->variance, right.variance, 1));
  EXPECT_TRUE(within_ulps(first->sample_variance, right.sample_variance, 1));
}

/// The values, their negatives and a few more, so that every bit of every value matters to the sum.
template <class T>
std::vector<T> cancelling(std::vector<T> values, const std::vector<T>& rest, std::mt19937_64& random) {
  const std::size_t count = values.size();
  for (std::size_t index = 0; index < count; ++index) values.push_back(-values[index]);
  std::shuffle(values.begin() + static_cast<std::ptrdiff_t>(count), values.end(), random);
  values.insert(values.end(), rest.begin(), rest.end());
  return values;
}

void expect_sum_in_every_order(std::vector<double> values, double sum) {
  std::ranges::sort(values);
  for_each_engine([&](const auto& engine) {
    // Among zeros they fill whole groups, which the SIMD folds take.
    std::vector<double> padded(64);
    for (std::size_t index = 0; index < values.size(); ++index) padded[11 * index] = values[index];
    EXPECT_TRUE(identical(bf::reduce(engine, view_of(padded), exact(bf::Sum{})), sum));
  });
  do {
    EXPECT_TRUE(identical(bf::reduce(view_of(values), exact(bf::Sum{})), sum));
    EXPECT_TRUE(identical(bf::reduce(bf::Teams(Device()), view_of(values), exact(bf::Sum{})), sum));
  } while (std::ranges::next_permutation(values).found);
}

TEST(Exact, OrderDoesNotChangeTheSum) {
  expect_sum_in_every_order({1e16, 1, -1e16}, 1);
  expect_sum_in_every_order({0x1p200, 0x1p100, 1, -0x1p100, -0x1p200}, 1);
  expect_sum_in_every_order({-0.0, 3, -3}, 0);
}

TEST(Exact, RoundsOnceToNearestEven) {
  expect_sum_in_every_order({1, 0x1p-53, 0x1p-106}, 1 + 0x1p-52);
  expect_sum_in_every_order({1, 0x1p-53}, 1);
  expect_sum_in_every_order({1 + 0x1p-52, 0x1p-53}, 1 + 0x1p-51);
  expect_sum_in_every_order({1 + 0x1p-52, 0x1p-53, -least}, 1 + 0x1p-52);
  expect_sum_in_every_order({-1, -0x1p-53, -least}, -1 - 0x1p-52);
  expect_sum_in_every_order({1, -0x1p-54, -least}, 1 - 0x1p-53);
  expect_sum_in_every_order({0x1p-1022, -least}, 0x1p-1022 - least);
  // Through double, this would be a tie.
  check_exact<float>({1, 0x1p-24F, 0x1p-100F});
}

TEST(Exact, OverflowsOnlyIfTheTrueSumDoes) {
  expect_sum_in_every_order({greatest_double, greatest_double, -greatest_double, -greatest_double, least},
                            least);
  expect_sum_in_every_order({greatest_double, 0x1p970, -least}, greatest_double);
  expect_sum_in_every_order({greatest_double, 0x1p970}, infinity);
  expect_sum_in_every_order({-greatest_double, -greatest_double}, -infinity);
  check_exact(std::vector<double>(9000, greatest_double));
  check_exact(std::vector<float>(100, -std::numeric_limits<float>::max()));
}

TEST(Exact, MomentsAreRightInAnyCompany) {
  std::mt19937_64 random(2);
  for (const int binades : {3, 20, 45, 70, 200}) {
    const auto values = cancelling(spread_values<double>(1500, -binades, 0, random), {0x1p-9}, random);
    // The negative weights are small, so that the norms are numbers.
    auto weights = spread_values<double>(std::ssize(values), 5, 5 + binades / 4, random);
    for (double& weight : weights) weight = weight < 0 ? weight / 64 : weight;
    const ExactAnswers<double> right = exact_oracle(values);
    const ExactAnswers<double> weighted = exact_oracle(values, weights);
    const auto cells = view_of(values);
    const auto heavy = bf::weighted(cells, view_of(weights));
    for_each_instruction_set([&] {
      const Host host = host_instances().back();
      EXPECT_TRUE(within_ulps(bf::reduce(host, cells, exact(bf::Variance{})), right.variance, 1));
      const auto [sum, rms] = bf::reduce(host, cells, exact(bf::Sum{}), exact(bf::Rms{}));
      const auto [l1, l2] = bf::reduce(host, cells, exact(bf::NormL1{}), exact(bf::NormL2{}));
      const auto [integral, heavy_l1] = bf::reduce(host, heavy, exact(bf::Sum{}), exact(bf::NormL1{}));
      const auto [mean, heavy_l2] = bf::reduce(host, heavy, exact(bf::Mean{}), exact(bf::NormL2{}));
      EXPECT_TRUE(within_ulps(sum, right.sum, 0));
      EXPECT_TRUE(within_ulps(rms, right.rms, 2));
      EXPECT_TRUE(within_ulps(l1, right.l1, 0));
      EXPECT_TRUE(within_ulps(l2, right.l2, 2));
      EXPECT_TRUE(within_ulps(integral, weighted.sum, 0));
      EXPECT_TRUE(within_ulps(heavy_l1, weighted.l1, 0));
      EXPECT_TRUE(within_ulps(mean, weighted.mean, 1));
      EXPECT_TRUE(within_ulps(heavy_l2, weighted.l2, 2));
    });
  }
}

TEST(Exact, InfinitiesAndNan) {
  std::mt19937_64 random(1);
  for (const std::vector<double>& specials : {std::vector{infinity},
                                              {-infinity},
                                              {infinity, -infinity},
                                              {-std::nan("7")},
                                              {std::nan(""), infinity}}) {
    check_exact(cancelling(spread_values<double>(600, -5, 5, random), specials, random));
    check_exact(std::vector<float>(specials.begin(), specials.end()));
  }
  check_exact(std::vector<double>(5000, -infinity));
}

TEST(Exact, NoCellsAndOne) {
  check_exact<double>({});
  check_exact<double>({0.1});
  check_exact(std::vector<double>(2000, 0.0));
}

TEST(Exact, RangesAroundEachNumberOfRounds) {
  std::mt19937_64 random(2);
  for (const int range : {0, 43, 44, 45, 46, 94, 95, 96, 145, 146, 147, 400}) {
    SCOPED_TRACE(range);
    check_exact(cancelling(spread_values<double>(1100 + range, -range, 0, random), {0x1p-900}, random));
  }
  for (const int range : {0, 72, 73, 74, 124, 125, 175, 176}) {
    SCOPED_TRACE(range);
    check_exact(cancelling(spread_values<float>(1100 + range, 90 - range, 90, random), {0x1p-140F}, random));
  }
}

TEST(Exact, FullTilesOfTheLargestValuesThatAWindowHolds) {
  for (const int range : {43, 44, 45, 94, 95, 96}) {
    std::vector<double> values(2048, 2 - 0x1p-52);
    for (std::size_t index = 1; index < 1024; ++index) values[index] = std::ldexp(2 - 0x1p-52, -range);
    const std::vector<double> half = values;
    for (const double value : half) values.push_back(-std::nextafter(value, 0));
    check_exact(values);
  }
}

TEST(Exact, TheWholeExponentRange) {
  std::mt19937_64 random(3);
  check_exact(spread_values<double>(3000, -1080, 1023, random));
  check_exact(cancelling(spread_values<double>(3000, -1080, 1023, random), {3 * least}, random));
  check_exact(cancelling(spread_values<float>(3000, -152, 127, random), {0x1p-149F}, random));
  for (const int lowest : {-1080, -1030, -1000, -960, -910, -540, -410, 390, 500, 890, 990, 1003}) {
    SCOPED_TRACE(lowest);
    check_exact(spread_values<double>(1100, lowest, lowest + 20, random));
  }
  check_exact(spread_values<float>(1100, -152, -120, random));
}

TEST(Exact, TheScaleChangesFromTileToTile) {
  std::mt19937_64 random(4);
  std::vector<double> values;
  for (const auto& [lowest, highest] : {std::pair{0, 3},
                                        {0, 14},
                                        {10, 18},
                                        {-40, -30},
                                        {-120, -40},
                                        {-500, 500},
                                        {7, 7},
                                        {-1074, -1060},
                                        {0, 1}}) {
    for (const double value : spread_values<double>(1024, lowest, highest, random)) values.push_back(value);
  }
  check_exact(cancelling(values, {least}, random));
}

TEST(Exact, OneExponentOutgrowsItsEntryInTheTable) {
  std::vector<double> values(20'000, 2 - 0x1p-52);
  for (std::size_t index = 0; index < values.size(); index += 100)
    values[index] = index % 200 == 0 ? 1e-200 : 0;
  check_exact(values);
}

TEST(Exact, VarianceWhenTheMeanDwarfsTheSpread) {
  std::mt19937_64 random(5);
  for (const double mean : {1e15, -3e150, 1e-150}) {
    std::vector<double> values(1500, mean);
    for (double& value : values)
      value += static_cast<double>(random() % 3) * (std::nextafter(mean, 0) - mean);
    check_exact(values);
  }
  const std::vector<double> same(1234, 0.1);
  EXPECT_EQ(bf::reduce(view_of(same), exact(bf::Mean{}), exact(bf::Variance{})), std::make_tuple(0.1, 0.0));
}

TEST(Exact, FusesWithMasksAndOrderedReducers) {
  const Kokkos::View<double**, Kokkos::LayoutLeft, Shared> cells("cells", 40, 50);
  Kokkos::deep_copy(cells, 0.1);
  cells(0, 0) = 1e300;
  cells(7, 9) = std::nan("");
  cells(39, 49) = -1e300;
  const double sum = exact_oracle(std::vector<double>(1997, 0.1)).sum;
  for_each_host_engine([&](const auto& engine) {
    EXPECT_EQ(bf::reduce(
                  engine, bf::where(cells, [](double x) { return !std::isnan(x); }), exact(bf::Sum{}),
                  [](double /*a*/, double b) { return b; }, bf::Count{}),
              std::make_tuple(sum, -1e300, 1999));
  });
}

TEST(Exact, Integers) {
  const auto cells = view_of<int>({2'000'000'000, 2'000'000'001, -2'000'000'002});
  for_each_engine([&](const auto& engine) {
    EXPECT_EQ(bf::reduce(engine, cells, exact(bf::Sum{}), exact(bf::NormL1{}), exact(bf::Mean{})),
              std::make_tuple(1'999'999'999, 6'000'000'003U, 1'999'999'999 / 3.0));
  });
}

TEST(Exact, ReproducesTheNistValues) {
  std::ifstream table(TEST_DATA "/nist/certified.csv");
  int sets = 0;
  std::string line;
  for (std::getline(table, line); std::getline(table, line); ++sets) {
    std::ranges::replace(line, ',', ' ');
    std::string name;
    std::size_t count = 0;
    double mean = 0;
    double certified = 0;
    double deviation = 0;
    std::istringstream(line) >> name >> count >> mean >> certified >> deviation;
    SCOPED_TRACE(name);
    std::ifstream file(TEST_DATA "/nist/" + name + ".values");
    const std::vector<double> values(std::istream_iterator<double>(file), {});
    ASSERT_EQ(values.size(), count);
    for_each_engine([&](const auto& engine) {
      const auto got = all_exact(engine, values);
      // NIST certifies 15 digits of the decimal values, which are not quite these doubles.
      EXPECT_NEAR(got.mean, mean, 1e-15 * std::fabs(mean));
      EXPECT_TRUE(within_ulps(std::sqrt(got.sample_variance), deviation, 1));
    });
  }
  EXPECT_EQ(sets, 9);
}

}  // namespace
}  // namespace test
