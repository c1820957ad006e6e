#include <gmock/gmock.h>

#include "support/lattice.hpp"
#include "support/small_states.hpp"

namespace test {
namespace {

using testing::ElementsAre;

template <class Array>
Groups segment_groups(const Array& array, const bf::Box<3>& box, const std::vector<int>& offsets,
                      double least = -100) {
  std::vector<Member> members;
  for (const auto& index : indices_of(box)) {
    const std::int64_t output = std::ranges::upper_bound(offsets, std::ssize(members)) - offsets.begin() - 1;
    const double value = std::apply(array, index);
    const bool taken = output + 1 < std::ssize(offsets) && value >= least;
    members.push_back({taken ? output : -1, value, index});
  }
  return group(members, std::ssize(offsets) - 1);
}

/// Some are empty, and the first and last cells are in none.
std::vector<int> random_offsets(std::int64_t cells, int longest) {
  std::mt19937_64 random(longest);
  std::vector<int> offsets;
  for (int offset = 3; offset < cells;
       offset += random() % 4 == 0 ? 0 : static_cast<int>(random() % (longest + 1)))
    offsets.push_back(offset);
  return offsets;
}

TEST(Segments, MatchTheOracle) {
  const Cube cube = random_cube({6, 20, 48});
  for (const int longest : {2, 70, 400, 4000}) {
    SCOPED_TRACE(longest);
    const auto offsets = random_offsets(cube.size(), longest);
    const Groups groups = segment_groups(cube, cube.box(), offsets);
    check_groups(groups, cube, bf::segments(offsets));
    check_groups(segment_groups(cube, cube.box(), offsets, 0), bf::where(cube, AtLeast{0}),
                 bf::segments(view_of(offsets)));
    expect_sums(groups, bf::reduce(cube, bf::segments(offsets), bf::Sum{}).data());
  }
}

// Short segments are taken out of turn, while long ones among them are not.
TEST(Segments, MayBeShortAmongLongOnes) {
  for (const int row : {48, 37}) {
    const Cube cube = random_cube({6, 20, row});
    std::mt19937_64 random(row);
    std::vector<int> offsets;
    for (int offset = 0; offset <= cube.size();
         offset += static_cast<int>(offsets.size() % 90 == 0 ? 250 : random() % 18))
      offsets.push_back(offset);
    const Groups groups = segment_groups(cube, cube.box(), offsets);
    check_groups(groups, cube, bf::segments(offsets));
    check_small_states(groups, cube, bf::segments(offsets));
    const Groups masked = segment_groups(cube, cube.box(), offsets, 0);
    check_groups(masked, bf::where(cube, AtLeast{0}), bf::segments(offsets));
    check_small_states(masked, bf::where(cube, AtLeast{0}), bf::segments(offsets));
  }
}

TEST(Segments, FollowIndexOrderWhateverTheLayout) {
  const bf::Box<3> box{.end = {20, 3, 4}};
  const Kokkos::View<double***, Kokkos::LayoutLeft, Shared> view("left", 20, 3, 4);
  fill_randomly(view, box);
  const auto offsets = random_offsets(box.size(), 30);
  for_each_engine([&](const auto& engine) {
    expect_sums(segment_groups(view, box, offsets),
                bf::reduce(engine, view, bf::segments(offsets), bf::Sum{}).data());
  });
}

TEST(Segments, BeginAtTheFirstCellAndAtEachHead) {
  EXPECT_THAT(bf::segments_from_heads(view_of<bool>({false, false, true, true, false})).offsets(),
              ElementsAre(0, 2, 3, 5));
  EXPECT_EQ(bf::segments_from_heads(view_of<int>({})).size(), 0);
  EXPECT_EQ(bf::reduce(view_of<double>({}), bf::segments({0}), bf::Sum{}).size(), 0);
}

TEST(Segments, RefuseBadOffsets) {
  EXPECT_EQ(error_of([] { bf::segments(view_of<int>({0, 5, 4})); }),
            "blockfold::segments: the offsets cannot decrease, but offset 1 is 5 and offset 2 is 4");
  EXPECT_EQ(error_of([] { bf::segments({-1, 5}); }),
            "blockfold::segments: offset 0 is -1, but none may be negative");
  EXPECT_EQ(error_of([] { bf::segments(std::vector<int>()); }),
            "blockfold::segments: there must be one offset more than there are segments, but there is none");
}

struct SameSign {
  KOKKOS_FUNCTION bool operator()(double a, double b) const { return (a < 0) == (b < 0); }
};

TEST(Runs, GiveTheKeysTheValuesAndHowMany) {
  const auto keys = view_of<int>({7, 7, 2, 9, 9, 9, 7});
  const auto values = view_of<double>({1, 2, 3, -4, -5, 6, 7});
  const auto runs = bf::runs(keys);
  EXPECT_EQ(runs.size(), 4);
  EXPECT_THAT(runs.keys(), ElementsAre(7, 2, 9, 7));
  EXPECT_EQ(bf::reduce(runs.device_keys(), bf::Sum{}), 25);
  for_each_engine([&](const auto& engine) {
    EXPECT_THAT(values_of(bf::reduce(engine, values, runs, bf::Sum{})), ElementsAre(3, 3, -3, 7));
  });
  EXPECT_THAT(bf::runs(values, SameSign{}).keys(), ElementsAre(1, -4, 6));
  EXPECT_THAT(bf::runs(view_of<bf::Tuple<int, char>>({{1, 'a'}, {1, 'a'}, {1, 'b'}})).offsets(),
              ElementsAre(0, 2, 3));
  EXPECT_EQ(bf::segments(runs.offsets()).size(), 4);
  EXPECT_THAT(bf::runs(view_of<bool>({true, true, false})).keys(), ElementsAre(true, false));
}

TEST(Table, RefusesAnAxisThatItLacks) {
  EXPECT_EQ(error_of([] { bf::Table<int, 1>().extent(1); }),
            "blockfold::Table::extent: a table of rank 1 has no axis 1");
  EXPECT_EQ(error_of([] { bf::Table<int, 2>({2, 3})(1, 3); }),
            "blockfold::Table: (1, 3) is outside the extents (2, 3)");
}

TEST(Runs, GoOnFromOneChunkOfKeysToTheNext) {
  for (const int length : {1 << 15, 50'000}) {
    std::vector<int> keys(std::is_same_v<Host, Device> ? 300'000 : 5'000'000);
    for (int cell = 0; cell < std::ssize(keys); ++cell) keys[cell] = cell / length;
    const auto runs = bf::runs(Device(), view_of(keys));
    ASSERT_EQ(runs.size(), keys.back() + 1);
    for (int run = 0; run < runs.size(); ++run) EXPECT_EQ(runs.offsets()[run], run * length);
  }
}

TEST(Runs, KeepAPredicatesOperandsInOrder) {
  const Cube cube = random_cube({2, 3, 500});
  const Cube keys("keys", {2, 3, 500});
  for (const auto& [k, j, i] : indices_of(keys.box())) keys(k, j, i) = j == 1 && i >= 100 ? 1 : 0;
  check_groups(segment_groups(cube, cube.box(), {0, 600, 1000, 2100, 2500, 3000}), cube,
               bf::Segments(bf::runs(keys)));
}

TEST(Segments, ThereAreNoneByDefault) {
  const auto values = view_of<double>({1, 2, 4});
  bf::Segments segments;
  EXPECT_THAT(segments.offsets(), testing::ElementsAre(0));
  EXPECT_EQ(bf::reduce(Host(), values, segments, bf::Sum{}).size(), 0);
  segments = bf::segments({0, 1, 3});
  EXPECT_THAT(values_of(bf::reduce(Host(), values, segments, bf::Sum{})), testing::ElementsAre(1, 6));
  EXPECT_TRUE(bf::Runs<int>().keys().empty());
}

}  // namespace
}  // namespace test
