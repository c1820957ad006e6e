#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <stdexcept>
#include <vector>

#include "support/engines.hpp"
#include "support/quantile_oracle.hpp"
#include "support/tools.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;

constexpr std::array seven_shares{0.5, 0.0, 1.0, 0.37, 1e-4, 0.999, 0.505};
constexpr double beyond_any = std::numeric_limits<double>::infinity();

template <class T, std::size_t Count>
std::vector<T> listed(const std::array<T, Count>& all) {
  return {all.begin(), all.end()};
}

template <class T, std::size_t Count>
std::vector<T> listed(const Kokkos::Array<T, Count>& all) {
  return {all.data(), all.data() + Count};
}

/// The quantiles at `seven_shares`, with the median before them.
template <class Engine, class Field>
auto eight_quantiles(const Engine& engine, const Field& field) {
  const auto [median, quantiles] = bf::reduce(engine, field, bf::Median{}, bf::Quantiles{seven_shares});
  auto all = listed(quantiles);
  all.insert(all.begin(), median);
  return all;
}

template <class T>
std::vector<T> eight_by_sorting(const std::vector<T>& values) {
  std::vector<T> all = sorted_quantiles(values, listed(seven_shares));
  all.insert(all.begin(), sorted_median(values));
  return all;
}

template <class T>
void check_quantiles_of(const std::vector<T>& values) {
  const auto expected = bit_patterns(eight_by_sorting(values));
  const auto cells = view_of(values);
  for_each_engine(
      [&](const auto& engine) { EXPECT_EQ(bit_patterns(eight_quantiles(engine, cells)), expected); });
}

template <class T>
auto one_quantile(const std::vector<T>& values, double share) {
  return bf::reduce(Host(), view_of(values), bf::Quantile{share});
}

template <class T>
auto one_median(const std::vector<T>& values) {
  return bf::reduce(Host(), view_of(values), bf::Median{});
}

TEST(Quantiles, MatchSortingAtAnySize) {
  for (const std::string& pattern : quantile_patterns()) {
    for (const std::size_t count : {0, 1, 2, 3, 16, 17, 255, 1024, 1041, 5000, 70'002}) {
      SCOPED_TRACE(pattern + " " + std::to_string(count));
      const std::vector<double> values = patterned(pattern, count);
      check_quantiles_of(values);
      if (count != 70'002) check_quantiles_of(std::vector<float>(values.begin(), values.end()));
    }
  }
}

TEST(Quantiles, HaveTheBitsThatNumPyGave) {
  std::vector<double> values(10);
  for (int cell = 0; cell < 10; ++cell) values[cell] = (cell * 37 % 11 - 4.0) / (3.0 + cell) * 1.1;
  EXPECT_EQ(one_quantile(values, 0.1), -0x1.4888888888889p-1);
  EXPECT_EQ(one_quantile(values, 0.37), -0x1.f72015d867c3ep-5);
  EXPECT_EQ(one_quantile(values, 0.83), 0x1.484189374bc6ap-1);
  EXPECT_EQ(one_median(values), 0x1.41d41d41d41d4p-4);

  const std::vector<float> floats(values.begin(), values.end());
  static_assert(std::is_same_v<decltype(one_median(floats)), float>);
  EXPECT_EQ(one_quantile(floats, 0.37), -0x1.f72016p-5F);
  EXPECT_EQ(one_quantile(floats, 0.83), 0x1.48418ap-1F);
  EXPECT_EQ(one_median(floats), 0x1.41d41ep-4F);

  EXPECT_EQ(one_median<double>({-0.1, 0.3}), 0x1.9999999999999p-4);
  EXPECT_EQ(one_quantile<double>({-0.1, 0.3}, 0.5), 0x1.9999999999998p-4);

  const std::vector<std::int64_t> integers{(std::int64_t{1} << 62) + 1, (std::int64_t{1} << 62) + 4001, -5,
                                           7};
  EXPECT_EQ(one_median(integers), 0x1p61);
  EXPECT_EQ(one_quantile(integers, 0.1), -0x1.6666666666664p+0);
  EXPECT_EQ(one_quantile(integers, 0.9), 0x1.0000000000003p+62);
}

TEST(Quantiles, OfIntegersAreDoubles) {
  const std::vector<double> values = patterned("few values", 3000);
  const auto expected = eight_by_sorting(values);
  for_each_host_instance([&](const Host& host) {
    EXPECT_EQ(eight_quantiles(host, view_of(std::vector<std::int8_t>(values.begin(), values.end()))),
              expected);
    EXPECT_EQ(eight_quantiles(host, view_of(std::vector<std::int64_t>(values.begin(), values.end()))),
              expected);
  });
  using Limits = std::numeric_limits<std::int64_t>;
  EXPECT_EQ(one_quantile<std::int64_t>({Limits::max(), Limits::min()}, 0.75), 0x1p62);
  EXPECT_EQ(one_median<std::int64_t>({Limits::min(), Limits::max(), Limits::min()}), -0x1p63);
  EXPECT_EQ(one_median<std::uint64_t>({1, ~std::uint64_t{0}, std::uint64_t{3} << 62U}), 0x3p62);
}

TEST(Quantiles, TakeInfinitiesAndTheWholeRange) {
  EXPECT_EQ(one_quantile<double>({1, beyond_any, 2}, 0.5), 2);
  EXPECT_EQ(one_quantile<double>({1, beyond_any, 2}, 0.6), beyond_any);
  EXPECT_EQ(one_quantile<double>({1, -beyond_any}, 0.9), -beyond_any);
  EXPECT_EQ(one_median<double>({beyond_any, beyond_any}), beyond_any);
  EXPECT_THAT(one_median<double>({beyond_any, -beyond_any}), IsNan());
  EXPECT_EQ(one_median<double>({0x1p1023, 0x1.8p1023}), 0x1.4p1023);
  EXPECT_EQ(one_quantile<double>({0x1.8p1023, -0x1.8p1023}, 0.75), 0x1.8p1022);
  EXPECT_EQ(one_median<double>({0x1p-1074, 0x3p-1074}), 0x2p-1074);
}

TEST(Quantiles, AreNanIfACellIsUnlessItIsSkipped) {
  const std::vector<double> clean = patterned("random", 2100);
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for (const int place : {0, 1500, 2100}) {
    std::vector<double> values = clean;
    values.insert(values.begin() + place, place == 1500 ? -nan : nan);
    const auto cells = view_of(values);
    for_each_engine([&](const auto& engine) {
      EXPECT_EQ(bit_patterns(eight_quantiles(engine, cells)), bit_patterns(std::vector(8, nan)));
      EXPECT_EQ(eight_quantiles(engine, bf::skip_nan(cells)), eight_by_sorting(clean));
    });
    EXPECT_THAT(error_of([&] { bf::reduce(Host(), cells, bf::require_finite(bf::Median{})); }),
                HasSubstr("cell (" + std::to_string(place) + ") has NaN"));
  }
  EXPECT_THAT(eight_quantiles(Host(), bf::skip_nan(view_of(std::vector(40, nan)))), testing::Each(IsNan()));
}

struct IsAboveZero {
  KOKKOS_FUNCTION bool operator()(double value) const { return !(value <= 0); }
};

TEST(Quantiles, LeaveOutMaskedCells) {
  for (const std::size_t count : {40, 9001}) {
    std::vector<double> values = patterned("few values", count);
    std::vector<double> kept;
    std::ranges::copy_if(values, std::back_inserter(kept), IsAboveZero{});
    const auto integers = view_of(std::vector<int>(values.begin(), values.end()));
    const auto weights = view_of(patterned_weights("equal", count));
    const auto cells = view_of(values);
    for_each_host_instance([&](const Host& host) {
      EXPECT_EQ(eight_quantiles(host, bf::where(cells, IsAboveZero{})), eight_by_sorting(kept));
      EXPECT_EQ(eight_quantiles(host, bf::where(integers, IsAboveZero{})), eight_by_sorting(kept));
      EXPECT_EQ(eight_quantiles(host, bf::weighted(bf::where(cells, IsAboveZero{}), weights))[0],
                weighted_quantiles(kept, std::vector(kept.size(), 0.1), {0.5})[0]);
    });
    // A NaN with every bit set is a cell like any other.
    cells(20) = std::bit_cast<double>(std::int64_t{-1});
    EXPECT_THAT(eight_quantiles(Host(), bf::where(cells, IsAboveZero{})), testing::Each(IsNan()));
  }
}

TEST(Quantiles, OfManySharesNeedMoreThanOnePass) {
  std::array<double, 101> shares{};
  for (int share = 0; share <= 100; ++share) shares[share] = share / 100.0;
  for (const char* pattern : {"random", "floored"}) {
    const std::vector<double> values = patterned(pattern, 200'000);
    const auto expected = sorted_quantiles(values, listed(shares));
    const auto cells = view_of(values);
    EXPECT_EQ(listed(bf::reduce(Host(), cells, bf::Quantiles{shares})), expected);
    EXPECT_EQ(listed(bf::reduce(bf::Teams(Device()), cells, bf::Quantiles{shares})), expected);
  }
}

TEST(WeightedQuantiles, MatchAnExactCumulativeSum) {
  std::vector<double> shares = listed(seven_shares);
  shares.insert(shares.begin(), 0.5);
  for (const std::string& weighting : weight_patterns()) {
    for (const char* pattern : {"random", "floored", "sorted"}) {
      for (const std::size_t count : {0, 1, 10, 1000, 70'000}) {
        if (count > 1000 && pattern[0] != 'r') continue;
        SCOPED_TRACE(weighting + " " + pattern + " " + std::to_string(count));
        const std::vector<double> values = patterned(pattern, count);
        const std::vector<double> weights = patterned_weights(weighting, count);
        const auto expected = bit_patterns(weighted_quantiles(values, weights, shares));
        const auto cells = bf::weighted(view_of(values), view_of(weights));
        for_each_engine(
            [&](const auto& engine) { EXPECT_EQ(bit_patterns(eight_quantiles(engine, cells)), expected); });
      }
    }
  }
}

TEST(WeightedQuantiles, FollowTheRulesForOddWeights) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for_each_engine([&](const auto& engine) {
    const auto of = [&](const std::vector<double>& values, const std::vector<double>& weights) {
      return eight_quantiles(engine, bf::weighted(view_of(values), view_of(weights)));
    };
    // In floating point the middle weight would be lost.
    EXPECT_EQ(of({1, 2, 3}, {1e300, 0x1p-1074, 1e300})[0], 2);
    EXPECT_EQ(of({1, 2, 3}, {1.7e308, 1.7e308, 1.7e308})[0], 2);
    EXPECT_THAT(of({1, 2, 3, 4}, {0, 1, 1, 0}), ElementsAre(2, 2, 2, 3, 2, 2, 3, 3));
    EXPECT_THAT(of({1, 2}, {0, 0}), testing::Each(IsNan()));
    EXPECT_THAT(of({1, 2}, {1, nan}), testing::Each(IsNan()));
    EXPECT_THAT(of({1, nan}, {1, 0}), testing::Each(IsNan()));
    EXPECT_THAT(of({1, 2}, {1, beyond_any}), testing::Each(IsNan()));
    EXPECT_THAT(error_of([&] { of({1, 2}, {1, -0.25}); }), HasSubstr("negative weight, but one is -0.25"));
  });
}

TEST(Quantiles, StandBesideOtherReducersAndInWrappers) {
  const auto cells = bf::weighted(view_of<double>({4, 1, 9, 2}), view_of<double>({1, 1, 5, 1}));
  const auto [mean, median, plain, lowest, rounded] =
      bf::reduce(Host(), cells, bf::Mean{}, bf::exact(bf::Median{}), bf::unweighted(bf::Median{}), bf::Min{},
                 bf::result_as<int>(bf::unweighted(bf::Quantiles{0.25, 1})));
  EXPECT_EQ(mean, 6.5);
  EXPECT_EQ(median, 9);
  EXPECT_EQ(plain, 3);
  EXPECT_EQ(lowest, 1);
  EXPECT_THAT(listed(rounded), ElementsAre(1, 9));

  const Kokkos::View<float, Shared> middle("middle");
  const Kokkos::View<double, Shared> sum("sum");
  bf::reduce_into(bf::Teams(Device()), std::tie(middle, sum), cells, bf::Quantile{0.3}, bf::Sum{});
  Device().fence();
  EXPECT_EQ(middle(), 4);
  EXPECT_EQ(sum(), 52);
}

TEST(Quantiles, ApplyToEachValueOfAnArray) {
  using TwoValues = Kokkos::Array<double, 2>;
  const auto cells = view_of<TwoValues>({{{1, 30}}, {{5, 10}}, {{2, 40}}});
  EXPECT_THAT(listed(bf::reduce(Host(), cells, bf::Median{})), ElementsAre(2, 30));
}

TEST(Quantiles, RefuseAShareOutOfRange) {
  for (const double share : {-0.1, 50.0, std::numeric_limits<double>::quiet_NaN()}) {
    EXPECT_THAT(error_of([&] { one_quantile<double>({}, share); }),
                testing::AllOf(HasSubstr("blockfold::Quantile: a share must be from 0 to 1"),
                               HasSubstr("write the 90th percentile as 0.9")));
  }
}

/// Counts its calls, and drops or refuses cells when it is told to.
struct WatchedCells {
  enum class Fault : std::uint8_t { none, changes, throws };

  const std::vector<double>* values;
  std::atomic<std::int64_t>* calls;
  Fault fault = Fault::none;

  double operator()(int cell) const {
    const std::int64_t call = calls->fetch_add(1, std::memory_order_relaxed);
    if (fault == Fault::throws) throw std::domain_error("no such cell");
    if (fault == Fault::changes) return call % 3 == 0 ? std::nan("") : static_cast<double>(call);
    return (*values)[cell];
  }

  double median() const {
    const auto cells = bf::field(bf::Box<1>{.end = {std::ssize(*values)}}, *this);
    return bf::reduce(Host(), bf::skip_nan(cells), bf::Median{});
  }
};

TEST(Quantiles, ReadTheFieldOnceAndKeepLittleOfIt) {
  constexpr std::size_t count = 1 << 19;
  for (const std::string& pattern : quantile_patterns()) {
    SCOPED_TRACE(pattern);
    const std::vector<double> values = patterned(pattern, count);
    std::atomic<std::int64_t> calls = 0;
    WatchedCells{&values, &calls}.median();
    EXPECT_LT(calls, count * 1.01);

    const auto cells = view_of(values);
    bf::Workspace workspace;
    const auto call = [&] { bf::reduce(Host(), workspace, cells, bf::Median{}); };
    EXPECT_LT(watch(call).allocated_bytes, count * sizeof(double) / 4);
    const Events again = watch(call);
    EXPECT_THAT(again.allocations, IsEmpty());
    EXPECT_THAT(again.global_fences, IsEmpty());
  }
}

TEST(Quantiles, ReportAFunctionThatThrowsOrChanges) {
  const std::vector<double> values(100'001);
  std::atomic<std::int64_t> calls = 0;
  EXPECT_THROW((WatchedCells{&values, &calls, WatchedCells::Fault::throws}.median()), std::domain_error);
  EXPECT_THAT(error_of([&] { WatchedCells{&values, &calls, WatchedCells::Fault::changes}.median(); }),
              HasSubstr("the cells changed between two passes"));
}

}  // namespace
}  // namespace test
