#include <gmock/gmock.h>

#include <climits>
#include <optional>

#include "support/lattice.hpp"
#include "support/tools.hpp"

// The shapes of a grouped call's results, where they go, and what it refuses.

namespace test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Cell (k, j, i) of 2 × 3 × 4 holds the digits kji.
Cube digits() {
  Cube cube("digits", {2, 3, 4}, bf::Ghosts{1});
  for (const auto& [k, j, i] : indices_of(cube.box()))
    cube(k, j, i) = static_cast<double>(100 * k + 10 * j + i);
  return cube;
}

TEST(Outputs, HaveTheKeptAxesInOrder) {
  const Cube cube = digits();
  for_each_engine([&](const auto& engine) {
    const bf::Table<double, 2> kept = bf::reduce(engine, cube, bf::keep_axes(0, 2), bf::Max{});
    EXPECT_EQ(std::tuple(kept.extent(0), kept.extent(1), kept(1, 2)), std::tuple(2, 4, 122));
    EXPECT_THAT(values_of(bf::reduce(engine, cube, bf::over_axes(2, 0), bf::Max{})),
                ElementsAre(103, 113, 123));
    EXPECT_THAT(values_of(bf::reduce(engine, cube, bf::per_block(), bf::Max{})), ElementsAre(23, 123));
    EXPECT_THAT(values_of(bf::reduce(engine, cube, bf::per_block(bf::windows(2, 4)), bf::Max{})),
                ElementsAre(13, 23, 113, 123));
    EXPECT_EQ(bf::reduce(engine, cube, bf::over_axes(0, 1, 2), bf::Max{})(), 123);
    EXPECT_EQ(bf::reduce(engine, cube, bf::over_axes(), bf::Max{})(1, 2, 3), 123);
  });
}

TEST(Outputs, OverAnEmptyAxisAreTheResultsForNoCells) {
  const Cube none("none", {2, 0, 4});
  for_each_engine([&](const auto& engine) {
    EXPECT_THAT(values_of(bf::reduce(engine, none, bf::over_axes(2, 1), bf::Max{})),
                ElementsAre(-INFINITY, -INFINITY));
    EXPECT_THAT(values_of(bf::reduce(engine, none, bf::over_axes(2, 0), bf::Max{})), IsEmpty());
  });
}

TEST(Outputs, GoToViewsAndBlocksOfAnyLayoutAndType) {
  const Cube cube = digits();
  for_each_engine([&](const auto& engine) {
    const Kokkos::View<float**, Kokkos::LayoutLeft, Shared> left("left", 2, 4);
    const bf::Block<int, 2, Shared> block("block", {2, 4}, bf::Ghosts{1});
    bf::reduce_into(engine, std::tie(left, block), cube, bf::over_axes(1), bf::Min{}, bf::Sum{});
    Kokkos::fence();
    for (const auto& [k, i] : indices_of(block.box())) {
      EXPECT_EQ(left(k, i), 100 * k + i);
      EXPECT_EQ(block(k, i), 3 * (100 * k + i) + 30);
    }
    EXPECT_EQ(block(-1, 0) + block(0, 4) + block(1, -1), 0);
  });
}

TEST(Outputs, ReachDestinationsWhoseLinesEndAtDifferentPlaces) {
  const Cube cube("cube", {9, 26, 80}, bf::Ghosts{1});
  const auto code = [](std::int64_t k, std::int64_t j, std::int64_t i) {
    return static_cast<double>(10'000 * k + 100 * j + i);
  };
  for (const auto& [k, j, i] : indices_of(cube.box())) cube(k, j, i) = code(k, j / 2, i / 2);
  for (const Host& host : host_instances()) {
    const bf::Block<float, 3, Shared> sums("sums", {9, 13, 40}, bf::Ghosts{0, 1, 0});
    const bf::Block<int, 3, Shared> peaks("peaks", {9, 13, 40}, bf::Ghosts{1});
    bf::reduce_into(host, std::tuple(sums, peaks), cube, bf::windows(1, 2, 2), bf::Sum{}, bf::Max{});
    for (const auto& [k, j, i] : indices_of(sums.with_ghosts().box()))
      ASSERT_EQ(sums(k, j, i), sums.box().contains({k, j, i}) ? 4 * code(k, j, i) : 0);
    for (const auto& [k, j, i] : indices_of(peaks.with_ghosts().box()))
      ASSERT_EQ(peaks(k, j, i), peaks.box().contains({k, j, i}) ? code(k, j, i) : 0);
  }
}

TEST(Outputs, GoToPartOfAViewAndStopAtAnIntegersLimits) {
  const auto out = view_of<int>({9, 9, 9, 9, 9, 9});
  const auto values = view_of<double>({-1e30, NAN, -2.5});
  bf::reduce_into(bf::field(bf::Box<1>{1, 5}, out), values, bf::segments({0, 0, 1, 2, values.size()}),
                  bf::Min{});
  Kokkos::fence();
  EXPECT_THAT(std::vector(out.data(), out.data() + 6), ElementsAre(9, INT_MAX, INT_MIN, 0, -2, 9));
}

TEST(Outputs, GroupsOf32BytesHaveARaggedEnd) {
  const auto bytes = view_of(std::vector<std::uint8_t>(70, 255));
  for_each_engine([&](const auto& engine) {
    EXPECT_THAT(values_of(bf::reduce(engine, bytes, bf::windows(32), bf::Sum{})),
                ElementsAre(8160, 8160, 1530));
  });
}

TEST(Outputs, ThatHaveNoCellsGetWhatTheCallerChose) {
  const auto field = bf::where(view_of<double>({5, NAN, -1, -2, -3, 7}), AtLeast{0});
  for_each_engine([&](const auto& engine) {
    const auto into = [&](bf::Empty empty) {
      const auto out = view_of<double>({9, 9, 9});
      bf::reduce_into(engine, out, field, bf::when_empty(bf::windows(2), empty), bf::Min{});
      Kokkos::fence();
      return std::vector(out.data(), out.data() + 3);
    };
    EXPECT_THAT(into(bf::Empty::result), ElementsAre(5, INFINITY, 7));
    EXPECT_THAT(into(bf::Empty::zero), ElementsAre(5, 0, 7));
    EXPECT_THAT(into(bf::Empty::keep), ElementsAre(5, 9, 7));
    EXPECT_THAT(
        values_of(bf::reduce(engine, field, bf::when_empty(bf::windows(2), bf::Empty::keep), bf::Min{})),
        ElementsAre(5, 0, 7));
  });
}

TEST(Outputs, EachGetAnInitialValueOnce) {
  const auto ones = view_of(std::vector(5000, 1.0));
  for_each_engine([&](const auto& engine) {
    const auto [sums, differences] =
        bf::reduce(engine, ones, bf::segments({0, 4000, 4000, 5000}), bf::with_initial(bf::op::Plus{}, 10),
                   bf::with_identity(bf::Difference{}, 7));
    EXPECT_THAT(values_of(sums), ElementsAre(4010, 10, 1010));
    EXPECT_THAT(values_of(differences), ElementsAre(-3998, 7, -998));
  });
}

TEST(Outputs, AreLeftAloneByACallThatIsRefused) {
  const Cube cube = digits();
  const auto out = view_of<double>({9, 9, 9});
  const auto refusal = [&](const auto& grouping) {
    return error_of([&] { bf::reduce_into(out, cube, grouping, bf::Max{}); });
  };
  EXPECT_EQ(refusal(bf::keep_axes(3)),
            "blockfold::keep_axes: \"digits\" has axes 0 to 2, so there is no axis 3");
  EXPECT_EQ(refusal(bf::over_axes(0, -1)),
            "blockfold::over_axes: \"digits\" has axes 0 to 2, so there is no axis -1");
  EXPECT_EQ(refusal(bf::over_axes(2, 2)), "blockfold::over_axes: the axes must differ, but they are (2, 2)");
  EXPECT_EQ(refusal(bf::keep_axes(2)),
            "blockfold::reduce_into: the output, \"values\", is 3 but the grouping gives 4 results");
  EXPECT_EQ(refusal(bf::segments({0, 1, 2, 25})),
            "blockfold::segments: the last offset is 25, but \"digits\" has 24 cells");
  EXPECT_EQ(refusal(bf::segments_from_heads(out)),
            "blockfold::segments: they were made from 3 cells, but \"digits\" has 24 cells");
  EXPECT_THAT(std::vector(out.data(), out.data() + 3), ElementsAre(9, 9, 9));

  EXPECT_EQ(error_of([&] { bf::reduce(cube, bf::keep_axes(2, 0), bf::Max{}); }),
            "blockfold::keep_axes: the axes must increase, but they are (2, 0)");
  EXPECT_EQ(error_of([] { bf::windows(2, 0); }),
            "blockfold::windows: the widths must be positive, but they are (2, 0)");
}

TEST(Outputs, AGroupedCallKeepsItsManners) {
  const Cube small = random_cube({4, 20, 20});
  const Cube large = random_cube({4, 300, 300});
  const auto out = view_of<double>({0, 0, 0, 0});
  const auto edges = bf::Edges::linear(1, 0, 1);
  for_each_engine([&](const auto& engine) {
    bf::Workspace workspace;
    const auto both = [&](const Cube& cube) {
      bf::reduce_into("flags", engine, workspace, out, cube, bf::per_block(), bf::Max{});
      bf::reduce_into(engine, workspace, out, cube, bf::bins(cube, edges), bf::Max{});
    };
    const Events first = watch([&] { both(large); });
    EXPECT_LT(first.allocated_bytes, large.size());
    const Events events = watch([&] { both(small), both(large); });
    EXPECT_EQ(std::ranges::count(events.launches, "flags"), 2);
    EXPECT_THAT(events.launches, testing::Each(testing::AnyOf("flags", "blockfold::reduce_into")));
    EXPECT_THAT(events.allocations, IsEmpty());
    EXPECT_THAT(events.instance_fences, IsEmpty());
    EXPECT_THAT(events.global_fences, IsEmpty());
    // It is kept, because on a device Kokkos fences to free the memory of any View.
    std::optional<decltype(bf::runs(Device(), out))> runs;
    EXPECT_THAT(watch([&] { runs.emplace(bf::runs(Device(), out)); }).global_fences, IsEmpty());
    Kokkos::fence();
  });
}

}  // namespace
}  // namespace test
