#include <gmock/gmock.h>

#include <cmath>

#include "support/lattice.hpp"

namespace test {
namespace {

using testing::ElementsAre;

int bin_of(double key, const bf::Edges& edges) {
  const auto at = edges.values();
  if (std::isnan(key)) return edges.bins() + 2;
  if (key < at.front()) return edges.bins();
  if (key > at.back() || (key == at.back() && edges.is_half_open())) return edges.bins() + 1;
  int bin = 0;
  while (bin + 1 < edges.bins() && key >= at[bin + 1]) ++bin;
  return bin;
}

std::vector<bf::Edges> some_edges() {
  return {bf::Edges::linear(10, 0, 1),
          bf::Edges::linear(49, -49, 49),
          bf::Edges::linear(64, -60.1, 59.7),
          bf::Edges::linear(1, -3, 3),
          bf::Edges::linear(7, 1e15, 1e15 + 2),
          bf::Edges::linear(5, -1.5e308, 1.5e308),
          bf::Edges::logarithmic(6, 1e-3, 1e3),
          bf::Edges::listed({-20, -10.5, 0, 9.5, 20}),
          bf::Edges::listed({-HUGE_VAL, -1, 0, 40, HUGE_VAL}),
          bf::Edges::linear(10, -50, 0).half_open(),
          bf::Edges::listed({-20, 1, 20}).half_open(),
          bf::Edges::listed({0, 40, HUGE_VAL}).half_open()};
}

TEST(Bins, HaveOutputsForUnderOverAndNan) {
  const auto keys = view_of<double>({0.5, NAN, -1, 9});
  const auto edges = bf::Edges::linear(1, 0, 1);
  EXPECT_EQ(std::tuple(edges.under(), edges.over(), edges.nan(), edges.outputs()), std::tuple(1, 2, 3, 4));
  for_each_engine([&](const auto& engine) {
    EXPECT_THAT(
        values_of(bf::reduce(engine, view_of<double>({1, 2, 4, 8}), bf::bins(keys, edges), bf::Sum{})),
        ElementsAre(1, 4, 8, 2));
  });
}

TEST(Bins, A64BitKeyIsNotRoundedAcrossAnEdge) {
  constexpr std::int64_t edge = std::int64_t{1} << 60U;
  const auto keys = view_of<std::int64_t>(
      {-edge - 1, -edge, edge - 1, edge, 2 * edge, 2 * edge + 1, std::numeric_limits<std::int64_t>::max()});
  const auto edges = bf::Edges::listed({-0x1p60, 0x1p60, 0x1p61});
  for_each_engine([&](const auto& engine) {
    EXPECT_THAT(values_of(bf::reduce(engine, view_of<double>({1, 2, 4, 8, 16, 32, 64}), bf::bins(keys, edges),
                                     bf::Sum{})),
                ElementsAre(2 + 4, 8 + 16, 1, 32 + 64, 0));
    EXPECT_THAT(values_of(bf::reduce(engine, view_of<double>({1, 2, 4, 8, 16, 32, 64}),
                                     bf::bins(keys, edges.half_open()), bf::Sum{})),
                ElementsAre(2 + 4, 8, 1, 16 + 32 + 64, 0));
  });
}

TEST(Bins, TheLastMayLeaveOutItsUpperEdge) {
  const auto edges = bf::Edges::linear(2, 0, 1);
  EXPECT_EQ(edges.half_open().find(1), edges.over());
  EXPECT_EQ(edges.half_open().find(std::nextafter(1.0, 0.0)), 1);
  EXPECT_EQ(edges.half_open().half_open(false).find(1), 1);
  EXPECT_EQ(edges.find(1), 1);

  const auto endless = bf::Edges::listed({0, 1, HUGE_VAL});
  EXPECT_EQ(endless.find(HUGE_VAL), 1);
  EXPECT_EQ(endless.half_open().find(HUGE_VAL), endless.over());
  EXPECT_EQ(endless.half_open().find(std::numeric_limits<double>::max()), 1);
}

TEST(Bins, DefaultEdgesMustBeAssignedTo) {
  bf::Edges edges;
  const auto keys = view_of<std::int64_t>({1, 2, 2});
  const auto ones = view_of<double>({1, 1, 1});
  EXPECT_EQ(edges.bins(), 0);
  EXPECT_TRUE(edges.values().empty());
  EXPECT_EQ(
      error_of([&] { bf::reduce(Host(), ones, bf::bins(keys, edges), bf::Sum{}); }),
      "blockfold::bins: the Edges are default-constructed; make them with linear, logarithmic or listed");
  EXPECT_THAT(error_of([&] { edges.find(0); }), testing::HasSubstr("default-constructed"));
  edges = bf::Edges::linear(2, 0, 4);
  EXPECT_THAT(values_of(bf::reduce(Host(), ones, bf::bins(keys, edges), bf::Sum{})),
              ElementsAre(1, 2, 0, 0, 0));
}

TEST(Bins, EdgesComeOutAsTheyWouldBeTyped) {
  EXPECT_EQ(bf::Edges::linear(10, 0, 1).values()[3], 0.3);
  EXPECT_EQ(bf::Edges::linear(49, 0, 49).values()[1], 1);
  EXPECT_THAT(bf::Edges::logarithmic(4, 0.01, 100).values(), ElementsAre(0.01, 0.1, 1, 10, 100));
}

template <class T>
void check_keys_at_edges() {
  for (const bf::Edges& edges : some_edges()) {
    std::vector<T> keys(20, NAN);
    for (const double edge : edges.values()) {
      const auto near = static_cast<T>(
          std::clamp<double>(edge, std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()));
      for (const T towards : {-INFINITY, INFINITY})
        keys.insert(keys.end(), {near, std::nextafter(near, towards), towards, 0});
    }
    std::vector<double> weights;
    std::vector<double> expected(edges.outputs());
    for (const T key : keys)
      expected[bin_of(key, edges)] += weights.emplace_back(std::pow(weights.size(), 2));
    for_each_engine([&](const auto& engine) {
      EXPECT_EQ(values_of(bf::reduce(engine, view_of(weights), bf::bins(view_of(keys), edges), bf::Sum{})),
                expected);
    });
  }
}

TEST(Bins, AKeyOnOrBesideAnEdgeFallsOnTheRightSide) {
  check_keys_at_edges<double>();
  check_keys_at_edges<float>();
}

TEST(Bins, MatchTheOracle) {
  const Cube cube = random_cube({3, 20, 70});
  const Cube keys("keys", {3, 20, 70});
  // Scattered in the first plane, and then in long runs.
  std::mt19937_64 random(1);
  for (const auto& [k, j, i] : indices_of(keys.box()))
    keys(k, j, i) = k == 0 ? some_value(random) : 0.7 * static_cast<double>(j);
  for (const bf::Edges& edges : some_edges()) {
    std::vector<Member> members;
    for (const auto& [k, j, i] : indices_of(keys.box()))
      members.push_back({bin_of(keys(k, j, i), edges), cube(k, j, i), {k, j, i}});
    const Groups groups = group(members, edges.outputs());
    for_each_engine(
        [&](const auto& engine) { check_commutative(groups, cube, bf::bins(keys, edges), engine); });
  }
}

TEST(Bins, OfTwoKeysWithMasksOnALayoutLeftView) {
  const bf::Box<3> box{.end = {90, 30, 40}};
  const Kokkos::View<double***, Kokkos::LayoutLeft, Shared> view("left", 90, 30, 40);
  const bf::Block<int, 3, Shared> second("second", box.end);
  const Cube first = random_cube(box.end);
  std::mt19937_64 random(1);
  for (const auto& [k, j, i] : indices_of(box)) {
    view(k, j, i) = some_value(random);
    second(k, j, i) = static_cast<int>(some_value(random));
  }
  // The second has so many outputs that they are merged in parallel, and do not fit a team's scratch.
  for (const int bins : {3, 2500}) {
    const auto rows = bf::Edges::listed({-20, 0, 50});
    const auto columns = bf::Edges::linear(bins, -60, 60);
    std::vector<Member> members;
    for (const auto& [k, j, i] : indices_of(box)) {
      const bool masked = view(k, j, i) < -30 || first(k, j, i) < -50;
      const int output = bin_of(first(k, j, i), rows) * columns.outputs() + bin_of(second(k, j, i), columns);
      members.push_back({masked ? -1 : output, view(k, j, i), {k, j, i}});
    }
    const Groups groups = group(members, rows.outputs() * columns.outputs());
    const auto grouping = bf::bins(bf::where(first, AtLeast{-50}), rows, second, columns);
    check_commutative(groups, bf::where(view, AtLeast{-30}), grouping, host_instances().back());
    check_commutative(groups, bf::where(view, AtLeast{-30}), grouping, bf::Teams(Device(), {.teams = 3}));
  }
}

TEST(Bins, RefuseBadEdgesAndKeys) {
  EXPECT_EQ(error_of([] { bf::Edges::listed({0, 2, 2}); }),
            "blockfold::Edges::listed: the edges must increase, but edge 1 is 2 and edge 2 is 2");
  EXPECT_EQ(error_of([] { bf::Edges::listed({0, NAN}); }),
            "blockfold::Edges::listed: the edges must increase, but edge 0 is 0 and edge 1 is nan");
  EXPECT_EQ(error_of([] { bf::Edges::listed({1}); }),
            "blockfold::Edges::listed: there must be two edges at least, not 1");
  EXPECT_EQ(error_of([] { bf::Edges::linear(0, 0, 1); }),
            "blockfold::Edges::linear: there must be from 1 to 268435456 bins, not 0");
  EXPECT_EQ(error_of([] { bf::Edges::linear(4, 1, 1); }),
            "blockfold::Edges::linear: the ends must be finite and increasing, but they are 1 and 1");
  EXPECT_EQ(error_of([] { bf::Edges::logarithmic(4, 0, 1); }),
            "blockfold::Edges::logarithmic: the ends must be finite, positive and increasing, but they are 0 "
            "and 1");
  EXPECT_EQ(error_of([] {
              bf::reduce(view_of<double>({1}), bf::bins(view_of<double>({1, 2}), bf::Edges::linear(1, 0, 1)),
                         bf::Sum{});
            }),
            "blockfold::bins: \"values\" is 1 but \"values\" is 2");
}

}  // namespace
}  // namespace test
