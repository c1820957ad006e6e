#include <gmock/gmock.h>

#include <numbers>

#include "support/mesh_groups.hpp"

namespace test {
namespace {

using testing::ElementsAre;

class MeshGroups : public testing::Test {
 protected:
  bf::Mesh<3> mesh{refined_grid(), refined_blocks()};
  Array<double> array = filled(mesh);
};

TEST_F(MeshGroups, AxesAndWindowsCountTheCellsOfLevelZero) {
  check_groups(mesh_groups(mesh, 6, [](const Spot& spot) { return coarse(spot, 0); }), array,
               bf::keep_axes(0));
  check_groups(mesh_groups(mesh, 20, [](const Spot& spot) { return coarse(spot, 2); }), array,
               bf::keep_axes(2));
  const auto window = [](const Spot& spot) {
    return (coarse(spot, 0) / 4 * 4 + coarse(spot, 1) / 2) * 7 + coarse(spot, 2) / 3;
  };
  check_groups(mesh_groups(mesh, 2 * 4 * 7, window), array, bf::windows(4, 2, 3));
}

TEST_F(MeshGroups, OneResultABlock) {
  check_groups(mesh_groups(mesh, mesh.block_count(), [](const Spot& spot) { return spot.local[0]; }), array,
               bf::per_block());
}

TEST_F(MeshGroups, WindowsOfEachBlockAreSizedForTheLargest) {
  std::array<int, 3> counts{};
  for (int block = 0; block < mesh.block_count(); ++block) {
    for (int axis = 0; axis < 3; ++axis)
      counts[axis] = std::max(counts[axis], (mesh.extent(block, axis) + 1) / 2);
  }
  const auto window = [&](const Spot& spot) {
    std::int64_t output = spot.local[0];
    for (int axis = 0; axis < 3; ++axis) output = output * counts[axis] + spot.local[axis + 1] / 2;
    return output;
  };
  check_groups(mesh_groups(mesh, mesh.block_count() * counts[0] * counts[1] * counts[2], window), array,
               bf::per_block(bf::windows(2, 2, 2)));
}

TEST_F(MeshGroups, SegmentsGoByBlockAndThenByIndex) {
  std::int64_t place = 0;
  const auto segment = [&](const Spot& /*spot*/) {
    return ++place <= 5 ? -1 : place <= 700 ? 0 : place <= 703 ? 2 : 3;
  };
  check_groups(mesh_groups(mesh, 4, segment), array,
               bf::segments<std::int64_t>({5, 700, 700, 703, mesh.size()}));
}

TEST_F(MeshGroups, BinsByACoordinate) {
  const auto heights = bf::bins(bf::coordinate(mesh, 0), bf::Edges::listed({0.1, 0.4, 0.45, 0.9}));
  const auto layer = [&](const Spot& spot) {
    const double z = (static_cast<double>(spot.global[0]) + 0.5) / (6 << spot.level);
    return z < 0.1 ? 3 : z < 0.4 ? 0 : z < 0.45 ? 1 : z < 0.9 ? 2 : 4;
  };
  const Groups groups = mesh_groups(mesh, 6, layer);
  for_each_engine([&](const auto& engine) { check_commutative(groups, array, heights, engine); });
}

TEST(MeshProfiles, ShellsHaveTheirVolumes) {
  constexpr double pi = std::numbers::pi;
  const auto mesh =
      bf::Mesh<2>::split({{bf::Axis(8, 0, pi), bf::Axis(32, 0, 2)}, bf::Geometry::spherical}, {3, 20});
  const auto radii = bf::radius(mesh);
  for_each_engine([&](const auto& engine) {
    const auto volumes =
        bf::reduce(engine, bf::volumes(mesh), bf::bins(radii, bf::Edges::linear(2, 0, 2)), bf::Sum{});
    EXPECT_NEAR(volumes(0), 4 * pi / 3, 1e-13);
    EXPECT_NEAR(volumes(1), 7 * 4 * pi / 3, 1e-13);
  });
  EXPECT_EQ(error_of([&] { bf::radius(mesh, {0, 1}); }),
            "blockfold::radius: on a grid that is not Cartesian the centre must be the origin, but on axis 1 "
            "it is 1");
  EXPECT_EQ(error_of([&] { bf::coordinate(mesh, 2); }),
            "blockfold::coordinate: a mesh of rank 2 has no axis 2");
}

TEST(MeshProfiles, ARadiusIsFromItsCentreAndIgnoresAngles) {
  const std::array axes{bf::Axis(1, 3, 5), bf::Axis(1, 2, 4)};
  const auto radius = [&](bf::Geometry geometry, const std::array<double, 2>& centre = {}) {
    return bf::reduce(bf::radius(bf::Mesh<2>::split({axes, geometry}, {1, 1}), centre), bf::Max{});
  };
  EXPECT_EQ(radius(bf::Geometry::cartesian, {-8, -2}), 13);
  EXPECT_EQ(radius(bf::Geometry::cylindrical_rz), 5);
  EXPECT_EQ(radius(bf::Geometry::cylindrical), 3);
}

struct FaceCode {
  KOKKOS_FUNCTION double operator()(int block, int j, int i) const { return 100 * block + 10 * j + i; }
};

TEST(MeshProfiles, TheLastFaceOfAPeriodicAxisGoesWithTheFirst) {
  const bf::Grid<2> grid{{bf::Axis(4), bf::Axis(8).periodic()}};
  const auto refined = bf::Mesh<2>(grid, {{{{0, 0}, {4, 8}}, 0}, {{{0, 8}, {4, 16}}, 1}}).on_faces(1);
  const auto partial = bf::Mesh<2>(grid, {{{{0, 1}, {4, 8}}, 0}}).on_faces(1);
  std::vector<Member> members;
  for (int j = 0; j < 4; ++j) {
    for (int face = 1; face <= 8; ++face) members.push_back({face % 8 / 3, FaceCode{}(0, j, face - 1), {}});
  }
  for_each_engine([&](const auto& engine) {
    EXPECT_THAT(values_of(bf::reduce(engine, bf::field(refined, FaceCode{}), bf::keep_axes(1), bf::Count{})),
                ElementsAre(6, 4, 4, 4, 10, 10, 10, 10));
    check_ordered(group(members, 3), bf::field(partial, FaceCode{}), bf::windows(4, 3), engine);
  });
}

TEST(MeshProfiles, SharedNodesAreCountedOnce) {
  const auto nodes = bf::Mesh<2>::split({{bf::Axis(4).periodic(), bf::Axis(4)}}, {2, 2}).on_nodes();
  const auto field = bf::coordinate(nodes, 0);
  EXPECT_THAT(values_of(bf::reduce(field, bf::keep_axes(0), bf::Count{})), ElementsAre(5, 5, 5, 5));
  EXPECT_THAT(values_of(bf::reduce(field, bf::keep_axes(1), bf::Count{})), ElementsAre(4, 4, 4, 4, 4));
  EXPECT_EQ(bf::reduce(bf::coordinate(bf::Mesh<2>(), 0), bf::keep_axes(1), bf::Count{}).size(), 0);
}

}  // namespace
}  // namespace test
