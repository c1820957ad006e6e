#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <limits>

#include "support/exact_oracle.hpp"
#include "support/mesh_groups.hpp"

namespace test {
namespace {

using Series = std::vector<double>;

/// `mean + spread × noise` for both, where the second has `share` of the first's noise.
std::pair<Series, Series> related_series(int count, double mean, double x_spread, double y_spread,
                                         double share = -0.6) {
  std::mt19937_64 random(count);
  std::uniform_real_distribution<double> noise(-1, 1);
  std::pair<Series, Series> both;
  for (int cell = 0; cell < count; ++cell) {
    const double common = noise(random);
    both.first.push_back(x_spread * (mean + common));
    both.second.push_back(y_spread * (share * common + (1 - std::fabs(share)) * noise(random) - mean));
  }
  return both;
}

/// A plain covariance is right to a share of the product of the deviations.
void expect_comoments(double covariance, double correlation, const TrueComoments& truth,
                      double tolerance = 1e-13) {
  if (std::isfinite(truth.covariance)) {
    const auto allowed = static_cast<double>(std::min(tolerance * truth.scale, 1e300L));
    EXPECT_NEAR(covariance, truth.covariance, allowed + std::numeric_limits<double>::denorm_min());
  } else {
    EXPECT_TRUE(within_ulps(covariance, truth.covariance, 0));
  }
  if (std::isnan(truth.correlation)) {
    EXPECT_TRUE(within_ulps(correlation, truth.correlation, 0));
  } else {
    EXPECT_NEAR(correlation, truth.correlation, tolerance);
    EXPECT_LE(std::fabs(correlation), 1);
  }
}

template <class X, class Y>
void check_comoments(const std::vector<X>& x, const std::vector<Y>& y, double tolerance = 1e-13) {
  const TrueComoments truth = true_comoments({x.begin(), x.end()}, {y.begin(), y.end()});
  const auto pairs = bf::zip(view_of(x), view_of(y));
  std::vector<std::uint64_t> bits;
  for_each_engine([&](const auto& engine) {
    const auto [covariance, correlation, exact_sample, exact_correlation] =
        bf::reduce(engine, pairs, bf::Covariance{}, bf::Correlation{},
                   bf::exact(bf::Covariance{.sample = true}), bf::exact(bf::Correlation{}));
    expect_comoments(covariance, correlation, truth, tolerance);
    EXPECT_TRUE(within_ulps(exact_sample, truth.sample_covariance, 1));
    EXPECT_TRUE(within_ulps(exact_correlation, truth.correlation, 2));
    bits.push_back(std::bit_cast<std::uint64_t>(exact_sample) +
                   std::bit_cast<std::uint64_t>(exact_correlation));
  });
  EXPECT_THAT(bits, testing::Each(bits[0]));
}

void check_weighted_comoments(const Series& x, const Series& y, const Series& weights) {
  const TrueComoments truth = true_comoments({x.begin(), x.end()}, {y.begin(), y.end()}, weights);
  const auto pairs = bf::weighted(bf::zip(view_of(x), view_of(y)), view_of(weights));
  for_each_engine([&](const auto& engine) {
    const auto [covariance, correlation] = bf::reduce(engine, pairs, bf::Covariance{}, bf::Correlation{});
    expect_comoments(covariance, correlation, truth);
  });
}

TEST(Covariance, IsRightWhenTheMeansDwarfTheSpread) {
  for (const int count : {0, 1, 2, 7, 8, 9, 1025, 3000}) {
    for (const double mean : {0.0, 1e8, 1e14}) {
      SCOPED_TRACE(testing::Message() << count << " cells about " << mean);
      const auto [x, y] = related_series(count, mean, 3, 0.01);
      check_comoments(x, y);
    }
  }
}

TEST(Covariance, IsRightOverTheWholeRange) {
  std::mt19937_64 random(3);
  for (const double x_spread : {1e-315, 1e-200, 1.0, 1e299}) {
    for (const double y_spread : {1e-170, 1e160}) {
      SCOPED_TRACE(testing::Message() << x_spread << " and " << y_spread);
      const auto [x, y] = related_series(100, 1e8, x_spread, y_spread);
      check_comoments(x, y);
    }
  }
  check_comoments(spread_values<double>(200, -1070, 1023, random),
                  spread_values<double>(200, -1070, -20, random));
  check_comoments(Series{1.7e308, -1.7e308, 1e308}, Series{1e-300, 3e-300, -2e-300});
}

TEST(Covariance, SurvivesAnOutlierInAnyPlace) {
  for (const int place : {0, 1024, 1500}) {
    auto [x, y] = related_series(2000, 1e8, 1, 1);
    x[place] = 0;
    check_comoments(x, y);
  }
}

TEST(Covariance, OfAConstantIsZeroAndOfNaNOrInfinityIsNaN) {
  auto [x, y] = related_series(1100, 0, 1, 1);
  check_comoments(x, Series(1100, 0.1));
  check_comoments(Series(1100, 1e300), y);
  for (const double bad :
       {std::numeric_limits<double>::quiet_NaN(), -std::numeric_limits<double>::infinity()}) {
    for (const int place : {0, 1099}) {
      Series flawed = y;
      flawed[place] = bad;
      check_comoments(x, flawed);
      check_comoments(flawed, Series(1100, 0));
    }
  }
}

TEST(Covariance, ALineHasAnExactCorrelationOfOne) {
  const Series x{1, 5, 2, 1e9, -3};
  const auto line = bf::zip(view_of(x), view_of(Series{4, -8, 1, 7 - 3e9, 16}));
  EXPECT_EQ(bf::reduce(Host(), line, bf::exact(bf::Correlation{})), -1);
}

TEST(Covariance, TheSampleFormDividesByOneLess) {
  const auto sample = [](const Series& x, const Series& y) {
    return bf::reduce(Host(), bf::zip(view_of(x), view_of(y)), bf::Covariance{.sample = true});
  };
  EXPECT_EQ(sample({1, 2, 3}, {2, 4, 12}), 5);
  EXPECT_TRUE(std::isnan(sample({1}, {2})));
}

TEST(Covariance, KeepsEveryBitOfIntegersBesideFloats) {
  std::vector<std::int64_t> x;
  std::vector<float> y;
  for (int cell = 0; cell < 1200; ++cell) {
    x.push_back(-(std::int64_t{1} << 62) + cell % 5);
    y.push_back(0.1F * static_cast<float>(cell % 10));
  }
  check_comoments(x, y, 1e-9);
}

TEST(Covariance, TakesWeights) {
  std::mt19937_64 random(8);
  for (const double spread : {1.0, 1e-200, 1e150}) {
    const auto [x, y] = related_series(spread == 1 ? 1500 : 60, 1e8, spread, 1);
    for (const auto& [lowest, highest] : {std::pair{-3, 3}, {-60, 60}, {-1070, -1060}, {1020, 1023}}) {
      SCOPED_TRACE(testing::Message() << spread << " with weights from 2^" << lowest);
      Series weights = spread_values<double>(std::ssize(x), lowest, highest, random);
      for (std::size_t cell = 0; cell < x.size(); ++cell)
        weights[cell] = cell % 9 == 0 ? 0 : std::fabs(weights[cell]);
      check_weighted_comoments(x, y, weights);
    }
  }
  check_weighted_comoments({1, 2}, {3, 5}, {0, 0});
  check_weighted_comoments({9, 0.1, 0.1, 0.1}, {1, 3, 5, 4}, {0, 0.3, 0.7, 0.1});
  const auto one = view_of<double>({1});
  EXPECT_THAT(error_of([&] {
                bf::reduce(Host(), bf::weighted(bf::zip(one, one), one), bf::Covariance{.sample = true});
              }),
              testing::HasSubstr("a weighted Covariance has no sample form"));
}

struct FarAndSquared {
  KOKKOS_FUNCTION Kokkos::Array<double, 2> operator()(double value) const {
    return {1e8 + value, value * value};
  }
};

struct IsNotNegative {
  KOKKOS_FUNCTION bool operator()(double value) const { return value >= 0; }
};

TEST(Covariance, ByGroupOfAMaskedMesh) {
  const bf::Mesh<3> mesh(refined_grid(), refined_blocks());
  const Groups planes = mesh_groups(mesh, 6, [](const Spot& spot) { return coarse(spot, 0); });
  const auto pairs = bf::map(FarAndSquared{}, bf::where(filled(mesh), IsNotNegative{}));
  for_each_engine([&](const auto& engine) {
    const auto [plain, correlation, exact] = bf::reduce(engine, pairs, bf::keep_axes(0), bf::Covariance{},
                                                        bf::Correlation{}, bf::exact(bf::Covariance{}));
    for (int plane = 0; plane < 6; ++plane) {
      std::vector<long double> x;
      std::vector<long double> y;
      for (const Member& member : planes[plane]) {
        if (member.value < 0) continue;
        x.push_back(FarAndSquared{}(member.value)[0]);
        y.push_back(FarAndSquared{}(member.value)[1]);
      }
      const TrueComoments truth = true_comoments(x, y);
      expect_comoments(plain(plane), correlation(plane), truth);
      EXPECT_TRUE(within_ulps(exact(plane), truth.covariance, 1));
    }
  });
}

}  // namespace
}  // namespace test
