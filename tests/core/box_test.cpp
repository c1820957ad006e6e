#include <climits>
#include <cstddef>

#include "support/engines.hpp"

namespace test {
namespace {

TEST(Coordinates, TakeIntegersOfAnyType) {
  enum : std::uint8_t { five = 5 };
  const bf::Coordinates<5> point{std::size_t{1}, short{-2}, 3L, std::integral_constant<unsigned, 4>(), five};
  EXPECT_EQ(to_string(point), "(1, -2, 3, 4, 5)");
}

TEST(Coordinates, CompareAcrossTypes) {
  const bf::Coordinates<2, std::int64_t> wide{1, 2};
  EXPECT_TRUE(wide == bf::Coordinates<2>(std::array<std::size_t, 2>{1, 2}));
  EXPECT_TRUE(bf::Coordinates<2>(1, 3) != wide);
}

TEST(Coordinates, RefuseWhatDoesNotFit) {
  EXPECT_EQ(
      error_of([] { return bf::Coordinates<1>(3'000'000'000U); }),
      "blockfold::Coordinates: 3000000000 does not fit a 32-bit coordinate; a Box takes a wider type as its "
      "second template argument");
  EXPECT_THROW(bf::Coordinates<1>(INT_MIN - 1LL), bf::Error);
  EXPECT_THROW((bf::Coordinates<1, std::int64_t>(SIZE_MAX)), bf::Error);
  EXPECT_THROW(bf::Coordinates<1>(bf::Coordinates<1, std::int64_t>(1LL << 32)), bf::Error);
  EXPECT_EQ(bf::Coordinates<1>(0LL + INT_MIN)[0], INT_MIN);
}

TEST(Box, IsHalfOpen) {
  const bf::Box<2> box{.begin = {-1, 2}, .end = {3, 5}};
  EXPECT_EQ(box.size(), 12);
  EXPECT_EQ(box.extent(0), 4);
  EXPECT_TRUE(box.contains({-1, 4}));
  EXPECT_FALSE(box.contains({3, 4}));
  EXPECT_FALSE(box.empty());
  EXPECT_EQ(to_string(box), "[-1, 3)×[2, 5)");
  EXPECT_EQ(to_string(bf::Box<3>{.end = {8, 8, 4}}), "8×8×4");
}

TEST(Box, HasAnInclusiveForm) {
  constexpr auto plane = bf::Box<3>::inclusive({0, 2, -2}, {0, 5, 5});
  EXPECT_EQ(to_string(plane), "[0, 1)×[2, 6)×[-2, 6)");
  EXPECT_TRUE(bf::Box<2>::inclusive({0, 2}, {-1, 5}).empty());
  EXPECT_EQ((bf::Box<1, std::int64_t>::inclusive({0}, {INT_MAX}).size()), 2'147'483'648);
}

TEST(Box, RefusesBadInclusiveBounds) {
  EXPECT_EQ(
      error_of([] { bf::Box<2>::inclusive({0, 0}, {3, INT_MAX}); }),
      "blockfold::Box::inclusive: the last cell, (3, 2147483647), leaves no room for the end of axis 1; a "
      "Box takes a wider type as its second template argument");
  EXPECT_THROW((bf::Box<1, std::int64_t>::inclusive({0}, {INT64_MAX})), bf::Error);
  EXPECT_EQ(error_of([] {
              bf::for_each(Host(), bf::Box<3>::inclusive({0, 5, 0}, {0, 3, 0}), [](int, int, int) {});
            }),
            "blockfold::for_each: the box [0, 1)×[5, 4)×[0, 1) ends before it begins on axis 1");
}

TEST(Box, CountsIn64Bits) {
  EXPECT_EQ((bf::Box<2>{.begin = {INT_MIN, 0}, .end = {INT_MAX, 2}}.size()), 8'589'934'590);
}

TEST(ForEach, VisitsEachCellOnce) {
  for (const int length : {0, 1, 1023, 1024, 2049}) {
    const bf::HostBlock<int, 3> visits("visits", {2, 3, length}, bf::Ghosts{1});
    bf::for_each("visit", Host(), visits.box(), [=](int k, int j, int i) { ++visits(k, j, i); });
    bf::for_each(visits, [=](int k, int j, int i) { visits(k, j, i) *= 2; });
    EXPECT_EQ(bf::reduce(bf::where(visits, [](int count) { return count == 2; }), bf::Count{}), 6 * length);
    EXPECT_EQ(bf::reduce(visits.with_ghosts(), bf::Sum{}), 12 * length);
  }
}

TEST(ForEach, RefusesABadBox) {
  const auto nothing = [](int, int, int) {};
  EXPECT_EQ(error_of([&] { bf::for_each(Host(), bf::Box<3>{{0, 5, 0}, {1, 2, 1}}, nothing); }),
            "blockfold::for_each: the box [0, 1)×[5, 2)×[0, 1) ends before it begins on axis 1");
  EXPECT_EQ(error_of([&] { bf::for_each(Host(), bf::Box<3>{.end = {1 << 21, 1 << 21, 1 << 21}}, nothing); }),
            "blockfold::for_each: the box 2097152×2097152×2097152 has 2^63 cells or more");
}

}  // namespace
}  // namespace test
