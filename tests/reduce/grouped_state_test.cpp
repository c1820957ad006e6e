#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "support/exact_oracle.hpp"
#include "support/groups.hpp"
#include "support/tools.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(GroupedState, AnExactHistogramAccumulatesOverSteps) {
  const auto edges = bf::Edges::linear(5, 0, 5);
  for_each_engine([&](const auto& engine) {
    const auto state_of = [&](const std::vector<double>& values, const std::vector<double>& keys) {
      return bf::reduce_state(engine, view_of(values), bf::bins(view_of(keys), edges), exact(bf::Sum{}),
                              exact(bf::Mean{}), bf::Max{});
    };
    std::mt19937_64 random(1);
    decltype(state_of({}, {})) total;
    std::vector<std::vector<double>> groups(5);
    // The digits in use grow at both ends, and the last step takes away the widest one's.
    std::vector<double> widest;
    for (const int binades : {0, 40, 900, 3, -900}) {
      auto values = binades < 0 ? widest : spread_values<double>(3000, -binades, binades, random);
      if (binades == 900) widest = values;
      std::vector<double> keys;
      for (double& value : values) {
        if (binades < 0) value = -value;
        keys.push_back(static_cast<double>(keys.size() % 5));
        groups[static_cast<int>(keys.back())].push_back(value);
      }
      total.merge(state_of(values, keys));
      const auto [sum, mean, most] = total.finish();
      for (int bin = 0; bin < 5; ++bin) {
        const auto right = exact_oracle(groups[bin]);
        EXPECT_EQ(sum(bin), right.sum);
        EXPECT_TRUE(within_ulps(mean(bin), right.mean, 1));
        EXPECT_EQ(most(bin), std::ranges::max(groups[bin]));
      }
    }
  });
}

auto exact_windows_of(const std::vector<double>& values, int width = 1) {
  return bf::reduce_state(view_of(values), bf::windows(width), exact(bf::Sum{}));
}

TEST(GroupedState, CarriesAndSignsSurviveEveryDigit) {
  const double most = std::numeric_limits<double>::max();
  for (int exponent = -1074; exponent < 900; exponent += 47) {
    const double one = std::ldexp(1, exponent);
    auto state = exact_windows_of({one, -one, 0, -one, most});
    const auto copy = state;
    for (int doubling = 0; doubling < 60; ++doubling) state.merge(state);
    state.merge(exact_windows_of({0, 0, 0, one * 0x1p60, -most}));
    EXPECT_THAT(values_of(state.finish()), ElementsAre(one * 0x1p60, -one * 0x1p60, 0, 0, HUGE_VAL));
    EXPECT_THAT(values_of(copy.finish()), ElementsAre(one, -one, 0, -one, most));
  }
  auto state = exact_windows_of({1, 1, 1, 1});
  state.merge(exact_windows_of({HUGE_VAL, HUGE_VAL, NAN, 1}));
  state.merge(exact_windows_of({1, -HUGE_VAL, 1, 1}));
  EXPECT_THAT(values_of(state.finish()), ElementsAre(HUGE_VAL, testing::IsNan(), testing::IsNan(), 3));
}

TEST(GroupedState, EachOfManyValuesOfACellKeepsItsOwnTotal) {
  std::vector<Kokkos::Array<double, 40>> cells(2);
  for (int value = 0; value < 40; ++value)
    cells[0][value] = cells[1][value] = std::ldexp(-3, 50 * value - 1000);
  auto state = bf::reduce_state(Host(), view_of(cells), bf::windows(2), bf::each(exact(bf::Sum{})));
  state.merge(state);
  const auto sums = state.finish();
  for (int value = 0; value < 40; ++value) EXPECT_EQ(sums(0)[value], 4 * cells[0][value]);
}

TEST(GroupedState, PiecesMayDifferAlongReducedAxesButNotAlongKeptOnes) {
  const Kokkos::View<double***, Kokkos::LayoutLeft, Shared> cells("cells", 2, 3, 4);
  for (int place = 0; place < 24; ++place) cells(place / 12, place / 4 % 3, place % 4) = place;
  const auto piece = [&](const bf::Box<3>& box) {
    return bf::reduce_state(bf::field(box, cells), bf::keep_axes(0, 1), exact(bf::Sum{}), bf::ArgMax{});
  };
  auto state = piece({{0, 0, 3}, {2, 3, 4}});
  state.merge(piece({{0, 0, 0}, {2, 3, 3}}));
  const auto [sums, peaks] = state.finish();
  EXPECT_THAT(values_of(sums), ElementsAre(6, 22, 38, 54, 70, 86));
  EXPECT_EQ(to_string(peaks(1, 0).index), "(1, 0, 3)");

  state = piece({{0, 0, 0}, {1, 3, 4}});
  for (const bf::Box<3>& other : {bf::Box<3>{{1, 0, 0}, {2, 3, 4}}, bf::Box<3>{{0, 0, 0}, {1, 2, 4}}})
    EXPECT_THAT(error_of([&] { state.merge(piece(other)); }), HasSubstr("the two states differ"));
  EXPECT_THAT(values_of(std::get<0>(state.finish())), ElementsAre(6, 22, 38));
}

TEST(GroupedState, KeepsTheRulesOfACall) {
  const auto state_of = [](const std::vector<double>& values, double upper = 2) {
    const auto bins = bf::bins(view_of<double>({0.5}), bf::Edges::linear(2, 0, upper));
    return bf::reduce_state(view_of(values), bf::when_empty(bins, bf::Empty::zero),
                            bf::require_finite(bf::Min{}));
  };
  decltype(state_of({})) state;
  EXPECT_THAT(error_of([&] { state.finish(); }), HasSubstr("nothing has been merged"));
  EXPECT_THAT(error_of([&] { state.finish(); }), HasSubstr("the reduce_state of an empty field"));
  state.merge(state_of({3}));
  state.merge({});
  EXPECT_THAT(error_of([&] { state.merge(state_of({1}, 3)); }), HasSubstr("the two states differ"));
  EXPECT_THAT(error_of([&] { state.merge(state_of({1}, 3)); }), HasSubstr("with the same Edges"));
  EXPECT_THAT(values_of(state.finish()), ElementsAre(3, 0, 0, 0, 0));
  state.merge(state_of({NAN}));
  EXPECT_THAT(error_of([&] { state.finish(); }), HasSubstr("cell (0) has NaN"));
  state.merge(state_of({1, 2}));
  state.merge(state_of({1}));
  EXPECT_THAT(error_of([&] { state.finish(); }), HasSubstr("blockfold::bins"));
}

TEST(GroupedState, TheHostEngineKeepsNoWholeExactStateForEachOutput) {
  const int outputs = 100000;
  const auto cells = view_of(std::vector(outputs, 0.1));
  bf::Workspace workspace;
  const Events events = watch([&] {
    const auto state = bf::reduce_state(Host(), workspace, cells, bf::windows(1), exact(bf::Sum{}));
    EXPECT_EQ(values_of(state.finish()), std::vector(outputs, 0.1));
  });
  EXPECT_LT(events.allocated_bytes, 100 * outputs);
}

}  // namespace
}  // namespace test
