#include "support/engines.hpp"
#include "support/exact_oracle.hpp"

// Built with -ffast-math, under which the answers for normal numbers must hold.

#ifndef __FAST_MATH__
#error "This test needs -ffast-math"
#endif

namespace test {
namespace {

TEST(FastMath, NormsKeepTheirRange) {
  for (const double scale : {1e-300, 1e-200, 1e-145, 1.0, 1e144, 1e200, 1e300}) {
    const auto view = view_of<double>({3 * scale, -4 * scale, 0});
    for_each_engine(
        [&](const auto& engine) { EXPECT_NEAR(bf::reduce(engine, view, bf::NormL2{}) / scale, 5, 1e-14); });
  }
}

TEST(FastMath, ExtremaAndVarianceHold) {
  const auto field = bf::field(bf::Box<2>{.end = {75, 48}}, [](int, int i) { return -1e15 - i % 3; });
  for_each_host_engine([&](const auto& engine) {
    const auto [least, peak, variance] = bf::reduce(engine, field, bf::Min{}, bf::ArgMax{}, bf::Variance{});
    EXPECT_EQ(least, -1e15 - 2);
    EXPECT_EQ(peak.value, -1e15);
    EXPECT_EQ(to_string(peak.index), "(0, 0)");
    EXPECT_NEAR(variance, 2.0 / 3, 1e-12);
  });
}

// This program also flushes subnormals to zero, which the remainders of the lowest values here would be.
TEST(FastMath, ExactReducersStayExact) {
  std::mt19937_64 random(1);
  for (const auto& [lowest, highest] :
       {std::pair{-20, 20}, {-300, 300}, {-1022, -1000}, {-1022, -940}, {-450, -390}}) {
    std::vector<double> values = spread_values<double>(1500, lowest, highest, random);
    for (int index = 0; index < 1500; ++index) values.push_back(-values[index]);
    values.push_back(0x1.8p-1022);
    const auto right = exact_oracle(values);
    for_each_engine([&](const auto& engine) {
      const auto [sum, norm, variance] =
          bf::reduce(engine, view_of(values), exact(bf::Sum{}), exact(bf::NormL2{}), exact(bf::Variance{}));
      EXPECT_EQ(sum, 0x1.8p-1022);
      EXPECT_TRUE(within_ulps(norm, right.l2, 2));
      EXPECT_TRUE(within_ulps(variance, right.variance, 1));
    });
  }
}

#if BLOCKFOLD_HAS_HIGHWAY
TEST(FastMath, ASumKeepsItsBits) {
  std::vector<double> values(48'000);
  for (std::size_t cell = 0; cell < values.size(); ++cell) values[cell] = std::sin(static_cast<double>(cell));
  const auto view = view_of(values);
  const auto computed = bf::map([](double value) { return value; }, view);
  const double alone = bf::reduce(Host(), computed, bf::Sum{});
  const double right = bf::reduce(Host(), view, bf::Sum{});
  for_each_host_instance([&](const Host& host) {
    EXPECT_EQ(bf::reduce(host, view, bf::Sum{}), right);
    EXPECT_EQ(std::get<0>(bf::reduce(host, computed, bf::Sum{}, bf::Max{})), alone);
  });
}
#endif

}  // namespace
}  // namespace test
