#include <cmath>

#include "support/groups.hpp"

// Cells of several values. Also built for this machine, which moves their folds into the loop that evaluates
// them.

namespace test {
namespace {

using Line = Kokkos::View<double*, Shared>;

template <std::size_t Count>
struct Neighbours {
  Line values;
  int row;

  KOKKOS_FUNCTION Kokkos::Array<double, Count> operator()(int j, int i) const {
    Kokkos::Array<double, Count> cell;
    for (std::size_t n = 0; n < Count; ++n) cell[n] = values(j * row + i + n);
    return cell;
  }
};

TEST(Each, ValueGetsTheResultAndTheBitsThatItHasAlone) {
  std::mt19937_64 random(1);
  for (const Data data : all_data) {
    for (const int row : {48, 50}) {
      const auto values = view_of(make_values<double>(70 * row + 20, data, random));
      const auto field = bf::field(bf::Box<2>{.end = {70, row}}, Neighbours<20>{values, row});
      for (const Host& host : host_instances()) {
        const auto [sums, least, greatest] = bf::reduce(host, field, bf::Sum{}, bf::Min{}, bf::Max{});
        const auto peaks = bf::reduce(host, field, bf::ArgMax{});
        for (int n = 0; n < 20; ++n) {
          const auto alone = bf::field(field.box(), [=](int j, int i) { return values(j * row + i + n); });
          const double sum = bf::reduce(host, alone, bf::Sum{});
          const auto [low, peak] =
              bf::reduce(host, bf::field(bf::Box<1>{n, 70 * row + n}, values), bf::Min{}, bf::ArgMax{});
          EXPECT_TRUE(identical(sums[n], sum));
          EXPECT_TRUE(identical(least[n], low));
          EXPECT_TRUE(identical(greatest[n], peak.value));
          EXPECT_EQ(peaks[n].index[0] * row + peaks[n].index[1] + n, peak.index[0]);
        }
      }
    }
  }
}

struct Mixed {
  KOKKOS_FUNCTION auto operator()(int i) const {
    return bf::Tuple(i % 2 == 0, Kokkos::Array<float, 2>{0.5F, static_cast<float>(-i)}, std::int16_t{3},
                     1.0 * (i % 100));
  }
};

TEST(Each, ValueMayHaveItsOwnTypeAndReducer) {
  const auto field = bf::field(bf::Box<1>{.end = 3008}, Mixed{});
  for_each_engine([&](const auto& engine) {
    const auto [even, pair, threes, large] = bf::reduce(
        engine, field,
        bf::each(bf::Sum{}, bf::each(exact(bf::Sum{}), bf::Min{}), bf::Mean{}, bf::first_where(IsLarge{})));
    static_assert(std::is_same_v<decltype(pair), const Kokkos::Array<float, 2>>);
    EXPECT_EQ(std::tuple(even, pair[0], pair[1], threes, large.index[0]),
              std::tuple(1504, 1504, -3007, 3, 61));
  });
}

TEST(Each, TakesTheStandardLibrarysArraysAndTuples) {
  const bf::Box<1> box{.end = 100};
  const auto [sum, most] =
      bf::reduce(Host(), bf::field(box, [](int i) { return std::tuple(i, std::array{0.5 * i, -1.0 * i}); }),
                 bf::each(bf::Sum{}, bf::Max{}));
  EXPECT_EQ(std::tuple(sum, most[0], most[1]), std::tuple(4950, 49.5, 0));
  const auto pairs = bf::map([](double x) { return std::pair(x, 1); }, view_of<double>({2, 3}));
  EXPECT_EQ(bf::get<1>(bf::reduce(Host(), pairs, bf::Sum{})), 2);
}

TEST(Each, ValueHasTheCellsWeightAndMask) {
  const auto values = view_of<double>({1, 2, 4, NAN, 0});
  const auto field = bf::field(bf::Box<2>{.end = {1, 4}}, Neighbours<2>{values, 0});
  const Kokkos::View<double**, Shared> weights("weights", 1, 4);
  weights(0, 0) = 1;
  weights(0, 1) = 3;
  for_each_engine([&](const auto& engine) {
    const auto [means, sums, count] =
        bf::reduce(engine, bf::where(bf::weighted(field, weights), weights), bf::Mean{},
                   bf::each(exact(bf::Sum{}), bf::unweighted(bf::Sum{})), bf::Count{});
    EXPECT_EQ(std::tuple(means[0], means[1], sums[0], sums[1], count), std::tuple(1.75, 3.5, 7, 6, 2));
  });
}

TEST(Each, OfAWideValue) {
  const auto field = bf::field(bf::Box<2>{.end = {4, 1}}, Neighbours<256>{view_of(std::vector(256, 1.0)), 0});
  for_each_engine([&](const auto& engine) {
    const auto [sums, peaks] = bf::reduce(engine, field, bf::Sum{}, bf::ArgMax{});
    EXPECT_EQ(std::count(sums.data(), sums.data() + 256, 4), 256);
    EXPECT_TRUE(peaks[255].found && peaks[255].index[0] == 0);
  });
}

}  // namespace
}  // namespace test
