#include "support/lattice.hpp"

namespace test {
namespace {

struct Read {
  Cube cube;

  KOKKOS_FUNCTION double operator()(int k, int j, int i) const { return cube(k, j, i); }
};

TEST(ComputedGroups, MatchTheOracle) {
  for (const bf::Coordinates<3> sizes :
       std::vector<bf::Coordinates<3>>{{3, 5, 7}, {5, 6, 256}, {7, 16, 16}, {3, 4, 200}}) {
    const Cube cube = random_cube(sizes);
    const auto field = bf::field(cube.box(), Read{cube});
    for_each_lattice([&](const Widths& widths, const auto& grouping) {
      const Groups groups = lattice_groups(cube, cube.box(), widths);
      for (const Host& host : host_instances()) {
        check_commutative(groups, field, grouping, host);
        check_ordered(groups, field, grouping, host);
        expect_sums(groups, bf::reduce(host, field, grouping, bf::Sum{}).data());
      }
    });
  }
}

TEST(ComputedGroups, TakeWeightsAndSeveralValues) {
  const bf::Box<2> box{.end = {40, 256}};
  const auto pairs =
      bf::field(box, [](int j, int i) { return Kokkos::Array<double, 2>{1.0 * j, 1.0 * (i % 2)}; });
  const auto field = bf::weighted(pairs, bf::field(box, [](int /*j*/, int i) { return 1 + 2 * (i % 2); }));
  for_each_host_engine([&](const auto& engine) {
    const auto [rows, most] = bf::reduce(engine, field, bf::keep_axes(0), bf::Mean{}, bf::Max{});
    for (int j = 0; j < 40; ++j)
      EXPECT_EQ(std::tuple(rows(j)[0], rows(j)[1], most(j)[0], most(j)[1]), std::tuple(j, 0.75, j, 1));
    const auto columns = std::get<0>(bf::reduce(engine, field, bf::keep_axes(1), bf::Mean{}, bf::Max{}));
    for (int i = 0; i < 256; ++i)
      EXPECT_EQ(std::tuple(columns(i)[0], columns(i)[1]), std::tuple(19.5, i % 2));
  });
}

TEST(ComputedGroups, RunAFunctionOnceForEachCell) {
  const bf::HostBlock<int, 2> visits("visits", {37, 144});
  const auto visit = bf::field(visits.box(), [visits](int j, int i) { return 1.0 * ++visits(j, i); });
  const auto expect_once = [&] {
    EXPECT_EQ(bf::reduce(visits, bf::Min{}, bf::Max{}), std::tuple(1, 1));
    visits.fill(0);
  };
  for_each_host_engine([&](const auto& engine) {
    for (const int axis : {0, 1}) {
      bf::reduce(engine, visit, bf::keep_axes(axis), bf::Sum{});
      expect_once();
    }
    bf::reduce(engine, visit, bf::segments({0, 5, 5, 3000, 37 * 144}), bf::Sum{});
    expect_once();
    bf::reduce(engine, visits, bf::bins(visit, bf::Edges::linear(2, 0, 2)), bf::Count{});
    expect_once();
  });
  EXPECT_EQ(bf::runs(Host(), visit).size(), 1);
  expect_once();
}

}  // namespace
}  // namespace test
