#include <gmock/gmock.h>

#include <tuple>

#include "gpu/twins.hpp"
#include "support/check.hpp"

namespace test {
namespace {

struct Compound {
  KOKKOS_FUNCTION auto operator()(double value) const {
    return bf::Tuple(Kokkos::complex<float>(value > 0 ? 1 : -2, 1), static_cast<int>(1000 * value),
                     Kokkos::Array<float, 2>{static_cast<float>(value), 1});
  }
};

/// The sums of the weights, of the products and of the squares all overflow.
struct Extreme {
  KOKKOS_FUNCTION bf::Weighted<double> operator()(double value) const {
    return {0x1p510 * value, 0x1p1020 * (1 + value)};
  }
};

struct WideInteger {
  KOKKOS_FUNCTION std::int64_t operator()(double value) const {
    return static_cast<std::int64_t>(0x1p63 * value) | 1;
  }
};

/// On a GPU, enough to give every thread several batches.
bf::Coordinates<3> many() {
  return has_large_gpu() ? bf::Coordinates<3>{130, 200, 251} : bf::Coordinates<3>{5, 30, 41};
}

template <class Engine, class Field>
auto exact_results(const Engine& engine, const Field& field) {
  return std::tuple_cat(std::tuple(bf::reduce(engine, field, exact(bf::Sum{}))),
                        bf::reduce(engine, field, exact(bf::Variance{}), exact(bf::NormL2{})),
                        std::tuple(bf::reduce(engine, bf::weighted(field, field), exact(bf::Mean{}))));
}

TEST(Gpu, ExactResultsHaveTheHostsBits) {
  // Three doubles hold the first. The others overflow into the accumulator, and the last has squares out of
  // range.
  for (const int binades : {1, 300, 1000}) {
    const auto host = random_block(many(), binades);
    const auto device = host.to_device();
    const auto right = exact_results(Host(), host);
    for_each_launch([&](const auto& teams) { EXPECT_EQ(exact_results(teams, device), right) << binades; });
  }
}

TEST(Gpu, OneTeamsOutlierReachesTheExactSum) {
  for (const double outlier : {0x1p1000, 0x1p-1070, -HUGE_VAL, static_cast<double>(NAN)}) {
    const bf::HostBlock<double, 3> host("zeros", {5, 30, 41});
    host(3, 2, 1) = outlier;
    const auto device = host.to_device();
    for_each_launch([&](const auto& teams) {
      EXPECT_TRUE(identical(bf::reduce(teams, device, exact(bf::Sum{})), outlier));
    });
  }
}

TEST(Gpu, FiveFusedAgreeWithTheHost) {
  const auto host = random_block(many(), 1);
  const auto device = host.to_device();
  const auto five = [](const auto& engine, const auto& field) {
    const auto [sum, l1, l2, low, peak] =
        bf::reduce(engine, field, bf::Sum{}, bf::NormL1{}, bf::NormL2{}, bf::ArgMin{}, bf::ArgMax{});
    return std::pair(std::array{sum, l1, l2}, to_string(low.index) + to_string(peak.index));
  };
  const auto right = five(Host(), host);
  for_each_launch([&](const auto& teams) {
    const auto [sums, places] = five(teams, device);
    for (int n = 0; n < 3; ++n) EXPECT_NEAR(sums[n], right.first[n], 1e-11 * right.first[n]);
    EXPECT_EQ(places, right.second);
    EXPECT_EQ(five(teams, device).first, sums);
  });
}

TEST(Gpu, EveryOtherFamilyAgreesWithTheHost) {
  const auto host = random_block({5, 30, 41}, 1);
  const auto device = host.to_device();
  const auto others = [](const auto& engine, const auto& field) {
    const auto [variance, cubic, product, difference, health, first, hash, most, odd] =
        bf::reduce(engine, field, bf::Variance{}, bf::NormLp{3}, bf::Prod{}, bf::Difference{}, bf::Health{},
                   bf::first_where(IsPositive{}), OrderedHash{}, bf::op::Max{}, bf::LogicalXor{});
    const auto [complex, bits, range] =
        bf::reduce(engine, bf::map(Compound{}, bf::where(field, IsPositive{})),
                   bf::each(bf::Sum{}, bf::BitXor{}, bf::MinMax{}));
    return std::pair(
        std::array{variance, cubic, product, difference},
        std::tuple(health.ok(), to_string(first.index), hash, most, odd, complex.real(), bits, range[0].max));
  };
  const auto right = others(Host(), host);
  for_each_launch([&](const auto& teams) {
    const auto [rounded, unrounded] = others(teams, device);
    for (int n = 0; n < 4; ++n) EXPECT_NEAR(rounded[n], right.first[n], 1e-11 * std::fabs(right.first[n]));
    EXPECT_EQ(unrounded, right.second);
  });
}

TEST(Gpu, ExtremeCellsTakeTheScaledPathsAsOnTheHost) {
  const auto host = random_block({5, 30, 41}, 1);
  const auto device = host.to_device();
  const auto moments = [](const auto& engine, const auto& field) {
    const auto [mean, rms, variance, plain_mean, plain_variance] =
        bf::reduce(engine, bf::map(Extreme{}, field), bf::Mean{}, bf::Rms{}, bf::Variance{},
                   bf::unweighted(bf::Mean{}), bf::unweighted(bf::Variance{}));
    return std::array{mean, rms, variance, plain_mean, plain_variance};
  };
  const auto right = moments(Host(), host);
  for_each_launch([&](const auto& teams) {
    const auto actual = moments(teams, device);
    for (int n = 0; n < 5; ++n) EXPECT_NEAR(actual[n] / right[n], 1, 1e-11) << n;
  });
}

TEST(Gpu, WideIntegersAgreeWithTheHost) {
  const auto host = random_block({5, 30, 41}, 1);
  const auto device = host.to_device();
  const auto cells = bf::map(WideInteger{}, device);
  const auto moments = [](const auto& engine, const auto& field) {
    return bf::reduce(engine, field, bf::Mean{}, exact(bf::Variance{}));
  };
  const auto right = moments(Host(), bf::map(WideInteger{}, host));
  const auto limits = integer_totals(Host(), bf::map(WideInteger{}, host));
  for_each_launch([&](const auto& teams) {
    EXPECT_EQ(moments(teams, cells), right);
    EXPECT_EQ(integer_totals(teams, cells), limits);
  });
}

TEST(Gpu, NanIsSkippedOrRefused) {
  const bf::HostBlock<double, 3> host("zeros", {5, 30, 41});
  host(3, 2, 1) = host(4, 0, 0) = NAN;
  const auto device = host.to_device();
  for_each_launch([&](const auto& teams) {
    EXPECT_EQ(bf::reduce(teams, bf::skip_nan(device), bf::Count{}), 5 * 30 * 41 - 2);
    EXPECT_THAT(error_of([&] { bf::reduce(teams, device, bf::require_finite(bf::Min{})); }),
                testing::HasSubstr("cell (3, 2, 1) has NaN"));
  });
}

TEST(Gpu, ABlockMayHaveMoreThan32BitsOfCells) {
  if (!has_large_gpu()) GTEST_SKIP() << "it takes 4 GB, and only a device's offsets could wrap";
  const bf::DeviceBlock<std::uint8_t, 2> block("large", {65'537, 65'536});
  block.sub({.begin = {65'536, 0}, .end = {65'537, 7}}).fill(1);
  EXPECT_EQ(bf::reduce(block, bf::Sum{}), 7);
}

TEST(Gpu, AHostBlockKeepsTheHostEngine) {
  // A thread of the team engine would add in turn, and lose every small term.
  const bf::HostBlock<double, 3> host("small", {16, 16, 16});
  host.fill(0x1p-54);
  host(0, 0, 0) = 1;
  EXPECT_NEAR(bf::reduce(host, bf::Sum{}) - 1, 0x1p-42, 0x1p-46);
}

}  // namespace
}  // namespace test
