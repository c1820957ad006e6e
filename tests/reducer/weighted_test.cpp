#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <optional>

#include "support/check.hpp"
#include "support/exact_oracle.hpp"

namespace test {
namespace {

template <class T>
void check_weighted(const std::vector<T>& values, std::vector<double> weights) {
  for (double& weight : weights) weight = std::fabs(weight);
  const ExactAnswers<T> right = exact_oracle(values, weights);
  const auto field = bf::weighted(view_of(values), view_of(weights));
  std::optional<std::array<T, 3>> first;
  for_each_engine([&](const auto& engine) {
    const auto [sum, mean, l1, l2, rms] =
        bf::reduce(engine, field, exact(bf::Sum{}), exact(bf::Mean{}), exact(bf::NormL1{}),
                   exact(bf::NormL2{}), exact(bf::Rms{}));
    EXPECT_TRUE(within_ulps(sum, right.sum, 0));
    EXPECT_TRUE(within_ulps(l1, right.l1, 0));
    EXPECT_TRUE(within_ulps(mean, right.mean, 1));
    EXPECT_TRUE(within_ulps(l2, right.l2, 2));
    EXPECT_TRUE(within_ulps(rms, right.rms, 2));
    if (!first) first = {mean, l2, rms};
    EXPECT_EQ((std::array{mean, l2, rms}), *first);

    const auto rough =
        bf::reduce(engine, field, bf::Sum{}, bf::Mean{}, bf::NormL1{}, bf::NormL2{}, bf::Rms{});
    EXPECT_TRUE(close(std::get<0>(rough), right.sum, right.l1));
    // Only the host engine promises a plain sum's bits.
    if constexpr (std::is_same_v<decltype(engine), const Host&>) {
      EXPECT_EQ(bf::reduce(engine, field, bf::Sum{}), std::get<0>(rough));
    }
    EXPECT_EQ(bf::reduce(engine, field, exact(bf::NormL1{})), l1);
    EXPECT_TRUE(close(std::get<1>(rough), right.mean, right.rms));
    EXPECT_TRUE(close(std::get<2>(rough), right.l1, right.l1));
    EXPECT_TRUE(close(std::get<3>(rough), right.l2, right.l2));
    EXPECT_TRUE(close(std::get<4>(rough), right.rms, right.rms));
  });
}

TEST(Weighted, SumsMeansAndNorms) {
  std::mt19937_64 random(1);
  for (const int count : {1, 17, 1024, 3100}) {
    check_weighted(spread_values<double>(count, -8, 8, random), spread_values<double>(count, -30, 3, random));
    check_weighted(spread_values<float>(count, -8, 8, random), spread_values<double>(count, -30, 3, random));
  }
}

TEST(Weighted, NormsOverflowOnlyIfTheTrueNormDoes) {
  std::mt19937_64 random(2);
  for (const auto& [value, weight] :
       {std::pair{700, 100}, {-700, -100}, {900, -900}, {-900, 900}, {280, 280}}) {
    SCOPED_TRACE(value);
    check_weighted(spread_values<double>(1500, value, value + 20, random),
                   spread_values<double>(1500, weight, weight + 20, random));
  }
}

TEST(Weighted, AnRmsMayBeInRangeWhenItsNormIsNot) {
  for (const double scale : {1e200, 1e-200}) {
    const auto field =
        bf::weighted(view_of<double>({scale, -scale}), view_of(std::vector(2, std::pow(scale, 1.5))));
    for_each_engine([&](const auto& engine) {
      const auto [sum, mean, l1, l2, rms] =
          bf::reduce(engine, field, bf::Sum{}, bf::Mean{}, bf::NormL1{}, bf::NormL2{}, bf::Rms{});
      EXPECT_TRUE(within_ulps(rms, scale, 2));
      EXPECT_EQ(l2, scale > 1 ? HUGE_VAL : 0);
    });
  }
}

TEST(Weighted, ALightOutlierDoesNotSpoilTheVariance) {
  const auto field =
      bf::weighted(view_of<double>({1e30, 1e9 + 1, 1e9 + 2, 1e9 + 3}), view_of<double>({1e-100, 1, 1, 1}));
  for_each_engine(
      [&](const auto& engine) { EXPECT_NEAR(bf::reduce(engine, field, bf::Variance{}), 2.0 / 3, 1e-14); });
}

TEST(Weighted, ADotProductRoundsEachProductOnce) {
  std::mt19937_64 random(3);
  const auto a = spread_values<double>(3200, -3, 3, random);
  const auto b = spread_values<double>(3200, -3, 3, random);
  const double right = exact_oracle(a, b).sum;
  for_each_engine([&](const auto& engine) {
    EXPECT_EQ(bf::reduce(engine, bf::products(view_of(a), view_of(b)), exact(bf::Sum{})), right);
  });
  EXPECT_EQ(bf::reduce(bf::products(view_of<float>({3e30F}), view_of<float>({3e30F})), exact(bf::Sum{})),
            double{3e30F} * 3e30F);
}

TEST(Weighted, AWholeWeightIsThatManyCopiesOfTheCell) {
  std::mt19937_64 random(4);
  std::vector<double> values = spread_values<double>(2100, 0, 1, random);
  std::vector<int> weights;
  std::vector<double> copies;
  for (double& value : values) {
    value += 1e12;
    weights.push_back(static_cast<int>(random() % 4));
    copies.insert(copies.end(), weights.back(), value);
  }
  const double right = exact_oracle(copies).variance;
  for_each_engine([&](const auto& engine) {
    EXPECT_NEAR(bf::reduce(engine, bf::weighted(view_of(values), view_of(weights)), bf::Variance{}), right,
                1e-12);
  });
}

struct Heaviest {
  KOKKOS_FUNCTION static double identity() { return 0; }
  KOKKOS_FUNCTION static void merge(double& most, double other) { most = other > most ? other : most; }
  KOKKOS_FUNCTION static void add(double& most, const bf::Weighted<double>& cell) {
    merge(most, cell.weight);
  }
  KOKKOS_FUNCTION static double finish(double most) { return most; }
};

TEST(Weighted, FusesWithReducersThatIgnoreOrSeeTheWeights) {
  const auto field =
      bf::where(bf::weighted(view_of<double>({9, 1, 5, 3, 5}), view_of<double>({9, 1, 0, 7, 2})),
                view_of<int>({0, 1, 1, 1, 1}));
  for_each_host_engine([&](const auto& engine) {
    const auto [mean, plain, peak, count, first, heaviest] =
        bf::reduce(engine, field, bf::Mean{}, unweighted(exact(bf::Mean{})), bf::ArgMax{}, bf::Count{},
                   bf::unweighted([](double a, double /*b*/) { return a; }), Heaviest{});
    EXPECT_EQ(std::make_tuple(mean, plain, peak.index[0], count, first, heaviest),
              std::make_tuple(3.2, 3.5, 2, 4, 1.0, 7.0));
  });
}

struct LastProduct {
  KOKKOS_FUNCTION static double identity() { return 0; }
  KOKKOS_FUNCTION static void merge(double& last, double later) { last = later != 0 ? later : last; }
  KOKKOS_FUNCTION static void add(double& last, const bf::Weighted<float>& cell) {
    last = cell.value * cell.weight;
  }
  KOKKOS_FUNCTION static double finish(double last) { return last; }
};

TEST(Weighted, CellsMayBeStoredWithTheirWeights) {
  const bf::Block<bf::Weighted<float>, 2, Shared> cells("cells", {70, 21}, bf::Ghosts{1});
  bf::for_each(Host(), cells, [&](int j, int i) { cells(j, i) = {static_cast<float>(j), 0.5 * i}; });
  for_each_engine([&](const auto& engine) {
    EXPECT_EQ(bf::reduce(engine, cells, bf::Sum{}, bf::Max{}, LastProduct{}),
              std::make_tuple(2415.0F * 105, 69.0F, 690.0));
  });
}

TEST(Weighted, AWeightOfZeroIsNotAMask) {
  const double nan = std::nan("");
  const auto reduce_all = [](const std::vector<double>& values, const std::vector<double>& weights) {
    const auto [mean, exact_mean, rms, exact_rms, variance] =
        bf::reduce(bf::weighted(view_of(values), view_of(weights)), bf::Mean{}, exact(bf::Mean{}), bf::Rms{},
                   exact(bf::Rms{}), bf::Variance{});
    return std::array{mean, exact_mean, rms, exact_rms, variance};
  };
  EXPECT_THAT(reduce_all({1, nan}, {1, 0}), testing::Each(testing::IsNan()));
  EXPECT_THAT(reduce_all({1, 2}, {0, 0}), testing::Each(testing::IsNan()));
  EXPECT_THAT(reduce_all({1, 2}, {1, nan}), testing::Each(testing::IsNan()));
  EXPECT_THAT(reduce_all({1, 2}, {1, HUGE_VAL}), testing::Each(testing::IsNan()));
  EXPECT_THAT(reduce_all({}, {}), testing::Each(testing::IsNan()));
}

TEST(Weighted, MeansSurviveWeightsWhoseSumOverflows) {
  const auto field = bf::weighted(view_of<double>({0.25, 0.5}), view_of<double>({0x1p1023, 0x1p1023}));
  for_each_engine([&](const auto& engine) {
    const auto [mean, rms, variance, exact_mean] =
        bf::reduce(engine, field, bf::Mean{}, bf::Rms{}, bf::Variance{}, exact(bf::Mean{}));
    EXPECT_DOUBLE_EQ(mean, 0.375);
    EXPECT_DOUBLE_EQ(rms, std::sqrt(0.15625));
    EXPECT_DOUBLE_EQ(variance, 0.015625);
    EXPECT_EQ(exact_mean, 0.375);
  });
}

TEST(Weighted, Misuse) {
  const auto cells = view_of<double>({1, 2});
  EXPECT_EQ(error_of([&] { bf::weighted(cells, view_of<double>({1})); }),
            "blockfold::weighted: \"values\" is 2 but \"values\" is 1");
  EXPECT_THAT(error_of([&] { bf::reduce(bf::weighted(cells, cells), bf::Variance{.sample = true}); }),
              testing::HasSubstr("a weighted Variance has no sample form"));
}

}  // namespace
}  // namespace test
