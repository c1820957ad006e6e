#include "support/lattice.hpp"

// Coarsening, which has a pass of its own if every window is full.

namespace test {
namespace {

TEST(SmallWindows, MatchTheOracle) {
  // The last has rows that are longer than the pass's buffer.
  for (const bf::Coordinates<3> sizes :
       std::vector<bf::Coordinates<3>>{{12, 12, 12}, {4, 36, 84}, {4, 4, 2412}}) {
    const Cube cube = random_cube(sizes);
    const auto field = bf::field(cube.box(), [cube](int k, int j, int i) { return cube(k, j, i); });
    for (const Widths& widths :
         std::vector<Widths>{{1, 1, 2}, {1, 2, 2}, {2, 1, 2}, {2, 2, 2}, {4, 1, 2}, {2, 4, 3}, {4, 4, 4}}) {
      SCOPED_TRACE(testing::PrintToString(widths));
      const auto windows = bf::windows(widths[0], widths[1], widths[2]);
      const Groups groups = lattice_groups(cube, cube.box(), widths);
      for_each_host_instance(
          [&](const Host& host) { expect_sums(groups, bf::reduce(host, field, windows, bf::Sum{}).data()); });
      check_ordered(groups, field, windows, Host());
    }
  }
}

TEST(SmallWindows, AKokkosReducerLocatesItsCell) {
  Kokkos::MinLoc<double, int>::value_type unused{};
  const auto lowest =
      bf::reduce(view_of<double>({3, 1, 5, 2}), bf::windows(2), Kokkos::MinLoc<double, int>(unused));
  EXPECT_EQ(std::pair(lowest(0).loc, lowest(1).loc), std::pair(1, 3));
}

TEST(SmallWindows, AMeanDoesNotOverflow) {
  const auto cell = [](int j, int i) {
    return j / 2 == 30 && i / 2 == 7 ? 1.5e308 : j - j % 2 + 100.0 * (i - i % 2);
  };
  for_each_host_instance([&](const Host& host) {
    const auto [means, most] = bf::reduce(host, bf::field(bf::Box<2>{.end = {200, 40}}, cell),
                                          bf::windows(2, 2), bf::Mean{}, bf::Max{});
    for (int j = 0; j < 100; ++j) {
      for (int i = 0; i < 20; ++i) {
        EXPECT_EQ(means(j, i), cell(2 * j, 2 * i));
        EXPECT_EQ(most(j, i), cell(2 * j, 2 * i));
      }
    }
  });
}

TEST(SmallWindows, TakeWeightsAndSeveralValuesIntoAStridedOutput) {
  const bf::Box<2> box{.begin = {-3, 5}, .end = {37, 65}};
  const auto pairs = bf::field(box, [](int j, int i) { return Kokkos::Array<double, 2>{1.0 * j, 1.0 * i}; });
  const auto field = bf::weighted(pairs, bf::field(box, [](int /*j*/, int i) { return 1 + 2 * (i % 2); }));
  for_each_host_instance([&](const Host& host) {
    const Kokkos::View<Kokkos::Array<double, 2>**, Kokkos::LayoutLeft, Kokkos::HostSpace> means("means", 20,
                                                                                                30);
    bf::reduce_into(host, means, field, bf::windows(2, 2), bf::Mean{});
    for (int j = 0; j < 20; ++j) {
      for (int i = 0; i < 30; ++i)
        EXPECT_EQ(std::pair(means(j, i)[0], means(j, i)[1]), std::pair(2 * j - 2.5, 2 * i + 5.25));
    }
  });
}

}  // namespace
}  // namespace test
