#include <gmock/gmock.h>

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
    const auto host =
        random_block(has_gpu ? bf::Coordinates<3>{40, 50, 61} : bf::Coordinates<3>{4, 6, 31}, binades);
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
}

}  // namespace
}  // namespace test
