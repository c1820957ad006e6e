#include <gmock/gmock.h>

#include <cstdint>
#include <span>
#include <vector>

#include "support/engines.hpp"

namespace test {
namespace {

using testing::HasSubstr;

/// Of a root grid of 3 by 2 blocks, with block (lx1, lx2) = (2, 0) refined.
std::vector<bf::LogicalLocation> flat_tree_leaves(int root) {
  return {{root, 0, 0},     {root, 1, 0}, {root + 1, 4, 0}, {root + 1, 5, 0}, {root + 1, 4, 1},
          {root + 1, 5, 1}, {root, 0, 1}, {root, 1, 1},     {root, 2, 1}};
}

bf::Grid<3> flat_tree_grid() { return {{bf::Axis(1, 0, 0.5), bf::Axis(8, 0, 2), bf::Axis(24, 0, 3)}}; }

std::string flat_tree_error(const bf::Coordinates<3>& sizes, int root,
                            const std::vector<bf::LogicalLocation>& leaves) {
  return error_of([&] { bf::Mesh<3>::from_tree(flat_tree_grid(), sizes, root, leaves); });
}

TEST(Tree, LeavesAnAxisOfOneCellUnrefined) {
  for (const int root : {0, 2, 70}) {
    const auto mesh = bf::Mesh<3>::from_tree(flat_tree_grid(), {1, 4, 8}, root, flat_tree_leaves(root));
    EXPECT_EQ(mesh.block_count(), 9);
    EXPECT_EQ(std::pair(mesh.level(1), mesh.level(5)), std::pair(0, 1));
    EXPECT_EQ(to_string(mesh.box(1)), "[0, 1)×[0, 4)×[8, 16)");
    EXPECT_EQ(to_string(mesh.box(5)), "[0, 1)×[4, 8)×[40, 48)");
    EXPECT_EQ(mesh.width(5, 0, 0), 0.5);
    EXPECT_EQ(mesh.position(5, 2, 0), 2.53125);
    EXPECT_EQ(bf::reduce(bf::volumes(mesh), bf::Sum{}), 3);
  }
}

TEST(Tree, WrapExplainsAnAxisWithNoGhosts) {
  const auto mesh = bf::Mesh<3>::from_tree(flat_tree_grid(), {1, 4, 8}, 0, flat_tree_leaves(0));
  const Kokkos::View<double*****> u("u", 9, 1, 1, 8, 12);
  EXPECT_THAT(error_of([&] { bf::wrap(mesh, u, 0, bf::Ghosts{2}); }), HasSubstr("as in Ghosts{0, 2, 2}"));
  EXPECT_EQ(bf::wrap(mesh, u, 0, bf::Ghosts{0, 2, 2}).ghosts(0), 0);
}

TEST(Tree, HasOneTwoOrThreeAxes) {
  const auto line = bf::Mesh<1>::from_tree({{bf::Axis(8)}}, {4}, 1, {{2, 0}, {2, 1}, {1, 1}});
  EXPECT_EQ(to_string(line.box(1)), "[4, 8)");
  const auto plane = bf::Mesh<2>::from_tree({{bf::Axis(8), bf::Axis(24)}}, {4, 8}, 2, flat_tree_leaves(2));
  EXPECT_EQ(to_string(plane.box(5)), "[4, 8)×[40, 48)");
  std::vector<bf::LogicalLocation> leaves;
  leaves.reserve(8);
  for (int child = 0; child < 8; ++child) leaves.push_back({1, child % 2, child / 2 % 2, child / 4});
  const auto cube = bf::Mesh<3>::from_tree({{bf::Axis(2), bf::Axis(3), bf::Axis(4)}}, {2, 3, 4}, 0, leaves);
  EXPECT_EQ(to_string(cube.box(5)), "[2, 4)×[0, 3)×[4, 8)");
}

TEST(Tree, TakesACodesOwnLocations) {
  struct WithMembers {
    std::int32_t lx1, lx2, lx3, level;
  };
  struct WithFunctions {
    std::int64_t place;
    static int level() { return 1; }
    std::int64_t lx1() const { return place; }
    static std::int64_t lx2() { return 0; }
    static std::int64_t lx3() { return 0; }
  };
  const bf::Grid<1> grid{{bf::Axis(8)}};
  const WithMembers members[] = {{9, 9, 9, 9}, {1, 0, 0, 1}, {0, 0, 0, 1}};
  EXPECT_EQ(to_string(bf::Mesh<1>::from_tree(grid, {4}, 1, std::span(members + 1, 2)).box(0)), "[4, 8)");
  const std::vector<WithFunctions> functions{{1}, {0}};
  EXPECT_EQ(to_string(bf::Mesh<1>::from_tree(grid, {4}, 1, functions).box(0)), "[4, 8)");
}

TEST(Tree, RefusesSizesThatDoNotTileTheGrid) {
  EXPECT_EQ(flat_tree_error({8, 4, 1}, 2, flat_tree_leaves(2)),
            "blockfold::Mesh::from_tree: the grid has (1, 8, 24) cells, which are not whole blocks of (8, 4, "
            "1); give both in the order of the indices, with x last, and without ghosts");
  EXPECT_THAT(flat_tree_error({1, 0, 8}, 2, flat_tree_leaves(2)), HasSubstr("not whole blocks of (1, 0, 8)"));
}

TEST(Tree, RefusesAWrongRootLevel) {
  EXPECT_THAT(flat_tree_error({1, 4, 8}, -1, {}), HasSubstr("must be 0 or more, not -1"));
  EXPECT_THAT(flat_tree_error({1, 4, 8}, 3, flat_tree_leaves(2)),
              HasSubstr("location 0, on level 2, is coarser than the root level, 3"));
  EXPECT_THAT(flat_tree_error({1, 4, 8}, 0, flat_tree_leaves(2)),
              HasSubstr("add up to 0.0625 times the grid; check that the root level is 0"));
}

TEST(Tree, RefusesLocationsThatAreNotItsLeaves) {
  const auto with = [](const bf::LogicalLocation& more) {
    auto leaves = flat_tree_leaves(2);
    leaves.push_back(more);
    return flat_tree_error({1, 4, 8}, 2, leaves);
  };
  EXPECT_THAT(with({3, 6, 0}), HasSubstr("location 9, on level 3, has lx1 = 6, but with the root level 2 "
                                         "that runs from 0 to 5"));
  EXPECT_THAT(with({3, 0, -1}), HasSubstr("has lx2 = -1"));
  EXPECT_THAT(with({3, 0, 0, 1}), HasSubstr("has lx3 = 1, but with the root level 2 that runs from 0 to 0"));
  EXPECT_THAT(with({2, 2, 0}), HasSubstr("leave out the blocks that have been refined"));
  EXPECT_THAT(with({99, 0, 0}), HasSubstr("more than 2^52 cells"));
  EXPECT_THAT(flat_tree_error({1, 4, 8}, 2, {}),
              HasSubstr("pass the ranks if other processes hold the rest"));
  auto twice = flat_tree_leaves(2);
  twice[1] = twice[0];
  EXPECT_THAT(flat_tree_error({1, 4, 8}, 2, twice), HasSubstr("overlap"));
}

TEST(Tree, RefusesAGapThatTheTotalVolumeHides) {
  auto leaves = flat_tree_leaves(2);
  leaves[0] = {2, 2, 0};
  EXPECT_THAT(flat_tree_error({1, 4, 8}, 2, leaves),
              HasSubstr("leave out the blocks that have been refined"));

  // Each level refines the corner of the one before. The finest block is 2^-57 of the grid.
  const bf::Grid<3> cube{{bf::Axis(2), bf::Axis(2), bf::Axis(2)}};
  leaves.clear();
  for (int level = 1; level <= 19; ++level) {
    for (int child = 1; child < 8; ++child) leaves.push_back({level, child % 2, child / 2 % 2, child / 4});
  }
  EXPECT_THAT(error_of([&] { bf::Mesh<3>::from_tree(cube, {2, 2, 2}, 0, leaves); }), HasSubstr("leave gaps"));
  leaves.push_back({19, 0, 0, 0});
  EXPECT_EQ(bf::Mesh<3>::from_tree(cube, {2, 2, 2}, 0, leaves).block_count(), 19 * 7 + 1);
}

TEST(Tree, FollowsTheRefinementOfItsAxes) {
  const bf::Grid<1> grid{{bf::Axis(8).refined_by(3)}};
  EXPECT_EQ(bf::Mesh<1>::from_tree(grid, {4}, 0, {{0, 0}, {1, 3}, {1, 4}, {1, 5}}).block_count(), 4);
  EXPECT_THAT(error_of([&] { bf::Mesh<1>::from_tree(grid, {4}, 0, {{0, 0}, {1, 3}, {1, 4}}); }),
              HasSubstr("leave gaps"));
}

}  // namespace
}  // namespace test
