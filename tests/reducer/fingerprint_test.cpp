#include <gmock/gmock.h>

#include <bit>
#include <limits>
#include <set>

#include "support/engines.hpp"

// The format, and finding a cell. places_test.cpp has every kind of field.

namespace test {
namespace {

using Plane = bf::Block<double, 2, Shared>;

bf::Digest<2> digest_of(const Plane& plane) { return bf::reduce(Host(), plane, bf::Fingerprint{}); }

Plane smooth_plane() {
  Plane plane("plane", {24, 24});
  for (int cell = 0; cell < 24 * 24; ++cell) plane(cell / 24, cell % 24) = 1 + cell / 1024.0;
  return plane;
}

struct FourHalves {
  bf::Coordinates<2> first;

  KOKKOS_FUNCTION float operator()(int j, int i) const {
    return 1.5F + static_cast<float>(2 * (j - first[0]) + i - first[1]);
  }
};

TEST(Fingerprint, GivesTheManualsVectors) {
  using Limits = std::numeric_limits<double>;
  for_each_engine([](const auto& engine) {
    const auto text = [&](const auto& field, int level = 0) {
      return to_string(bf::reduce(engine, field, bf::Fingerprint{.level = level}));
    };
    EXPECT_EQ(text(view_of<double>({0.0})), "e6dbd83ccab723d5-0000000000000000-0000000000000000");
    EXPECT_EQ(text(view_of<double>({1, -0.0, -Limits::quiet_NaN(), -Limits::infinity()})),
              "9ebbc0d9ade36d16-0000000000000000-1e4a39eeb1a4af96");
    EXPECT_EQ(text(view_of<std::int16_t>({1, -2, 3})), "9bb63e4bc72c34d1-0000000000000000-d7789a066aaaae34");
    EXPECT_EQ(text(bf::field(bf::Box<2>{{0, 0}, {2, 2}}, FourHalves{{0, 0}})),
              "5abe2369c94d8e6b-0000000000000000-4980a7474d28823f-d280fb4ed3b60ea1");
    EXPECT_EQ(text(bf::field(bf::Box<2>{{-1, 7}, {1, 9}}, FourHalves{{-1, 7}}), 3),
              "93fe2ff11a2cbac6-bbfa8fd34e863052-259105d8b8a9a6aa-548ed4226e4ffed3");
    EXPECT_EQ(text(view_of<double>({})), "0000000000000000-0000000000000000-0000000000000000");
  });
}

TEST(Fingerprint, EveryBitChangesItAndNamesItsCell) {
  const Plane plane = smooth_plane();
  const bf::Digest<2> before = digest_of(plane);
  for (int trial = 0; trial < 640; ++trial) {
    const bf::Coordinates<2> cell(trial % 24, trial * 7 % 23);
    const double value = plane(cell);
    plane(cell) = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) ^ std::uint64_t{1} << trial % 64);
    const bf::Digest<2> after = digest_of(plane);
    plane(cell) = value;
    EXPECT_NE(after, before);
    const auto found = bf::differing_cell(before, after).value_or(bf::GlobalCell<2>{.level = -1});
    EXPECT_EQ(found.level, 0);
    EXPECT_EQ(found.index, cell);
  }
}

TEST(Fingerprint, SeesRearrangedCellsAndNamesNone) {
  const Plane plane = smooth_plane();
  const bf::Digest<2> before = digest_of(plane);
  std::set<std::uint64_t> sums{before.words[0]};
  const auto expect_new = [&](const std::function<double(int, int)>& value) {
    const Plane other("other", {24, 24});
    for (int cell = 0; cell < 24 * 24; ++cell) other(cell / 24, cell % 24) = value(cell / 24, cell % 24);
    EXPECT_TRUE(sums.insert(digest_of(other).words[0]).second);
    EXPECT_FALSE(bf::differing_cell(before, digest_of(other)));
  };
  expect_new([&](int j, int i) { return plane(i, j); });
  expect_new([&](int j, int i) { return plane(j, (i + 1) % 24); });
  expect_new([&](int j, int i) { return plane((j + 1) % 24, i); });
  for (int other = 1; other < 24; ++other) {
    const auto is_pair = [&](int j, int i) { return j == 5 && (i == 0 || i == other); };
    expect_new([&](int j, int i) { return plane(j, is_pair(j, i) ? other - i : i); });
    expect_new([&](int j, int i) { return is_pair(j, i) ? -plane(j, i) : plane(j, i); });
  }
  EXPECT_FALSE(bf::differing_cell(before, before));
}

TEST(Fingerprint, PartsAddUpAndAMissingCellIsNamed) {
  constexpr std::int64_t far = std::int64_t{1} << 36;
  const auto part = [](std::int64_t begin, std::int64_t end) {
    const auto ones =
        bf::field<Host>(bf::Box<1, std::int64_t>{{begin}, {end}}, [](std::int64_t) { return 1.0; });
    return bf::reduce_state(ones, bf::Fingerprint{.level = 5}, bf::Largest<2>{});
  };
  const auto digest = [&](std::int64_t begin, std::int64_t end) {
    return std::get<0>(part(begin, end).finish());
  };
  auto merged = part(-9, 40);
  merged.merge(part(-30, -9));
  EXPECT_EQ(std::get<0>(merged.finish()), digest(-30, 40));
  EXPECT_EQ(std::get<1>(merged.finish())[1].index[0], -29);
  EXPECT_EQ(digest(-30, 7) += digest(7, 40), digest(-30, 40));

  const auto missing = bf::differing_cell(digest(-30, 40), digest(-29, 40)).value_or(bf::GlobalCell<1>{});
  EXPECT_EQ(missing.level, 5);
  EXPECT_EQ(missing.index[0], -30);
  const auto a = digest(far, far + 9);
  const auto b = digest(far, far + 8);
  EXPECT_FALSE(bf::differing_cell(a, b));
  EXPECT_EQ(bf::differing_cell(a, b, 2 * far).value_or(bf::GlobalCell<1>{}).index[0], far + 8);
  EXPECT_THAT(error_of([&] { bf::differing_cell(a, b, 0); }),
              testing::HasSubstr("the limit must be positive"));
}

TEST(Fingerprint, HashesEachValueOfACellAloneAndIgnoresWeights) {
  const auto reals = view_of<double>({0.5, -1, 8});
  const auto others = view_of<double>({2, 3, 4});
  const auto complex = view_of<Kokkos::complex<double>>({{0.5, 2}, {-1, 3}, {8, 4}});
  for_each_engine([&](const auto& engine) {
    const auto [parts, sum] =
        bf::reduce(engine, bf::weighted(complex, others), bf::exact(bf::Fingerprint{}), bf::Count{});
    EXPECT_EQ(parts[0], bf::reduce(engine, reals, bf::Fingerprint{}));
    EXPECT_EQ(parts[1], bf::reduce(engine, others, bf::Fingerprint{}));
    EXPECT_EQ(sum, 3);
  });
}

struct ByGlobalIndex {
  bf::Mesh<1> mesh;

  KOKKOS_FUNCTION double operator()(int block, int i) const {
    return static_cast<double>(mesh.box(block).begin[0] + i);
  }
};

TEST(Fingerprint, AMeshOfOneAxisIsItsWholeLine) {
  std::vector<double> line(101);
  for (int i = 0; i < 101; ++i) line[i] = i;
  const bf::Digest<1> whole = bf::reduce(Host(), view_of(line), bf::Fingerprint{});
  for (const int size : {1, 7, 20, 100}) {
    const auto faces = bf::Mesh<1>::split({{bf::Axis(100)}}, {size}).on_faces(0);
    EXPECT_EQ(bf::reduce(Host(), bf::field(faces, ByGlobalIndex{faces}), bf::Fingerprint{}), whole);
  }
}

TEST(Fingerprint, ItsTextReadsBackAndNothingElseDoes) {
  const bf::Digest<2> digest = digest_of(smooth_plane());
  const std::string text = to_string(digest);
  EXPECT_EQ(bf::Digest<2>::parse(text), digest);
  for (const std::string& bad :
       {std::string(), text + "0", text.substr(1), "g" + text.substr(1), text.substr(17)}) {
    EXPECT_THAT(error_of([&] { bf::Digest<2>::parse(bad); }),
                testing::HasSubstr("is not 4 words of 16 hexadecimal"));
  }
}

}  // namespace
}  // namespace test
