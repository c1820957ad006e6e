#include <gmock/gmock.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "gpu/twins.hpp"

namespace test {
namespace {

template <class Engine, class Field, class Grouping>
auto by_group(const Engine& engine, const Field& field, const Grouping& grouping) {
  const auto [sums, peaks] = bf::reduce(engine, field, grouping, exact(bf::Sum{}), bf::Max{});
  return std::pair(std::vector(sums.begin(), sums.end()), std::vector(peaks.begin(), peaks.end()));
}

/// `grouping_for(field)` may read the field.
template <class HostField, class GroupingFor>
void expect_same_groups(const HostField& host, const GroupingFor& grouping_for) {
  const auto device = host.to_device();
  const auto right = by_group(Host(), host, grouping_for(host));
  const auto grouping = grouping_for(device);
  for_each_launch([&](const auto& teams) { EXPECT_EQ(by_group(teams, device, grouping), right); });
}

TEST(Gpu, GroupsOfABlockHaveTheHostsBits) {
  for (const int binades : {1, 600}) {
    const auto host = random_block(
        has_large_gpu() ? bf::Coordinates<3>{40, 50, 61} : bf::Coordinates<3>{4, 6, 31}, binades);
    expect_same_groups(host, [](const auto&) { return bf::keep_axes(0); });
    expect_same_groups(host, [](const auto&) { return bf::over_axes(0, 1); });
    expect_same_groups(host, [](const auto&) { return bf::windows(2, 4, 8); });
    expect_same_groups(host, [](const auto&) { return bf::segments({0, 3, 3, 700}); });
    expect_same_groups(host,
                       [](const auto& keys) { return bf::Segments(bf::runs(bf::map(IsPositive{}, keys))); });
    expect_same_groups(host,
                       [](const auto& keys) { return bf::segments_from_heads(bf::map(IsPositive{}, keys)); });
    expect_same_groups(host, [](const auto& keys) { return bf::bins(keys, bf::Edges::linear(9, 0, 0.5)); });
    expect_same_groups(host, [](const auto& keys) {
      return bf::bins(keys, bf::Edges::listed({-1, 0, 0.1}), keys, bf::Edges::logarithmic(3, 0.01, 1));
    });
  }
}

/// Keys that send the cells to bins at random, in runs, or all to one.
bf::HostBlock<double, 3> keys_of_kind(const bf::Coordinates<3>& sizes, int kind) {
  const auto keys = random_block(sizes, 1);
  if (kind == 1)
    bf::for_each(keys, [&](int k, int j, int i) { keys(k, j, i) = (k + j / 4.0 + i / 999.0) / 8 - 0.25; });
  if (kind == 2) keys.fill(0.25);
  return keys;
}

// As the bins grow in number, each thread has a table, then threads take turns at one, and then there is one
// for a team or, for counts, extrema and exact sums, for all.
TEST(Gpu, BinsOfAnyNumberHaveTheHostsBits) {
  const bf::Coordinates<3> sizes = has_gpu ? bf::Coordinates<3>{5, 20, 91} : bf::Coordinates<3>{4, 9, 41};
  for (const int bins : {3, 48, 400, 2500}) {
    SCOPED_TRACE(std::to_string(bins) + " bins");
    const auto edges = bf::Edges::linear(bins, -0.2, 0.7);
    for (int kind = 0; kind < 3; ++kind) {
      const auto host = random_block(sizes, kind == 1 ? 8 : 1900);
      const auto keys = keys_of_kind(sizes, kind);
      const auto device = host.to_device();
      const auto grouping = bf::bins(keys.to_device(), edges);
      const auto right = by_group(Host(), host, bf::bins(keys, edges));
      const auto counts = bf::reduce(Host(), host, bf::bins(keys, edges), bf::Count{});
      for (const bf::TeamLimits limits : {bf::TeamLimits{}, {5, 3}, {has_gpu ? 33 : 8, 2}}) {
        const bf::Teams teams(Device(), limits);
        EXPECT_EQ(by_group(teams, device, grouping), right);
        const auto [sums, cells] = bf::reduce(teams, device, grouping, exact(bf::Sum{}), bf::Count{});
        EXPECT_THAT(right.first, testing::ElementsAreArray(sums.begin(), sums.end()));
        EXPECT_TRUE(std::ranges::equal(cells, counts));
        const auto [totals, peaks] = bf::reduce(teams, device, grouping, exact(bf::Sum{}), bf::ArgMax{});
        EXPECT_TRUE(std::ranges::equal(totals, right.first));
        for (int bin = 0; bin < bins; ++bin) ASSERT_EQ(peaks(bin).value, right.second[bin]) << bin;
      }
    }
  }
}

// Each total of so large a table has a window. Cells over many binades do not fit those, and take more
// passes.
TEST(Gpu, LargeExactTablesHaveTheHostsBits) {
  const bf::Coordinates<3> sizes{4, 30, 91};
  const auto edges = bf::Edges::linear(4000, -0.2, 0.7);
  const auto keys = random_block(sizes, 1);
  const auto grouping = bf::bins(keys.to_device(), edges);
  const bf::Teams teams(Device(), {has_gpu ? 0 : 2, 3});
  for (const int binades : {30, 1900}) {
    const auto host = random_block(sizes, binades);
    const auto device = host.to_device();
    const auto right = by_group(Host(), host, bf::bins(keys, edges));
    EXPECT_EQ(by_group(teams, device, grouping), right);
    const auto [sums, peaks] =
        bf::reduce_state(teams, device, grouping, exact(bf::Sum{}), bf::Max{}).finish();
    EXPECT_TRUE(std::ranges::equal(sums, right.first));
    EXPECT_TRUE(std::ranges::equal(peaks, right.second));
  }
}

TEST(Gpu, PlainSumsInBinsRepeat) {
  const auto host = random_block({5, 20, 91}, 1);
  const auto device = host.to_device();
  const bf::Teams teams(Device(), {has_gpu ? 0 : 8, 3});
  for (const int bins : {48, 1500, 5000}) {
    const auto edges = bf::Edges::linear(bins, -0.2, 0.7);
    const auto right = bf::reduce(Host(), host, bf::bins(host, edges), exact(bf::Sum{}));
    const auto first = bf::reduce(teams, device, bf::bins(device, edges), bf::Sum{});
    EXPECT_THAT(std::vector(first.begin(), first.end()),
                testing::Pointwise(testing::DoubleNear(1e-11), std::vector(right.begin(), right.end())));
    EXPECT_TRUE(std::ranges::equal(bf::reduce(teams, device, bf::bins(device, edges), bf::Sum{}), first));
  }
}

struct LastIndex {
  KOKKOS_FUNCTION double operator()(std::int64_t row, std::int64_t column) const {
    return static_cast<double>(column + 7 * row);
  }
};

TEST(Gpu, ASegmentCrossesTheEndOfARowOfOver32Bits) {
  constexpr std::int64_t length = (std::int64_t{1} << 32) + 5;
  const auto field = bf::field(bf::Box<2, std::int64_t>{{0, 0}, {3, length}}, LastIndex{});
  const auto segments = bf::segments<std::int64_t>({2 * length - 100, 2 * length + 200});
  for_each_launch([&](const auto& teams) {
    EXPECT_EQ(bf::reduce(teams, field, segments, bf::Sum{})(0),
              100 * (length + 7) - 5050 + 200 * 14 + 199 * 100);
  });
}

TEST(Gpu, OneGroupsErrorReachesTheHost) {
  const bf::HostBlock<std::int64_t, 2> integers("integers", {4, 70});
  integers(2, 0) = integers(2, 69) = std::int64_t{1} << 62;
  const bf::HostBlock<double, 2> reals("reals", {4, 70});
  reals(2, 69) = HUGE_VAL;
  for_each_launch([&](const auto& teams) {
    EXPECT_THAT(error_of([&] { bf::reduce(teams, integers.to_device(), bf::keep_axes(0), bf::Sum{}); }),
                testing::HasSubstr("does not fit"));
    EXPECT_THAT(error_of([&] {
                  bf::reduce(teams, reals.to_device(), bf::keep_axes(0), bf::require_finite(bf::Mean{}));
                }),
                testing::HasSubstr("cell (2, 69) has inf"));
  });
}

TEST(Gpu, GroupsOfAMeshHaveTheHostsBits) {
  const auto cells = random_block({9, 10, 11}, 40);
  const auto mesh = bf::Mesh<3>::split({{bf::Axis(9), bf::Axis(10), bf::Axis(11)}}, {5, 5, 8});
  const bf::MeshArray<double, 3, Kokkos::HostSpace> host("host", mesh, bf::Ghosts{1});
  bf::for_each(host, [&](int b, int k, int j, int i) {
    const auto& corner = mesh.box(b).begin;
    host(b, k, j, i) = cells(corner[0] + k, corner[1] + j, corner[2] + i);
  });
  expect_same_groups(host, [](const auto&) { return bf::per_block(); });
  expect_same_groups(host, [](const auto&) { return bf::per_block(bf::windows(2, 3, 4)); });
  expect_same_groups(host, [](const auto&) { return bf::keep_axes(1); });
  expect_same_groups(host, [](const auto&) { return bf::over_axes(0); });
  expect_same_groups(host, [](const auto&) { return bf::windows(2, 3, 4); });
}

}  // namespace
}  // namespace test
