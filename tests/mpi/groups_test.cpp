#include <gmock/gmock.h>

#include "mpi/splits.hpp"
#include "mpi/traffic.hpp"
#include "support/lattice.hpp"
#include "support/projections.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(GroupsAcrossRanks, SlabsInGlobalIndicesGiveTheWholeFieldsResults) {
  const Cube cube = random_cube({7, 5, 20});
  on_each_split([&](MPI_Comm /*communicator*/, const bf::Ranks& ranks, const auto& engine) {
    const auto planes = share_of(std::vector{0, 1, 2, 3, 4, 5, 6}, ranks);
    const Cube slab = cube.sub(
        planes.empty() ? bf::Box<3>{} : bf::Box<3>{{planes.front(), 0, 0}, {planes.back() + 1, 5, 20}});
    for_each_lattice([&](const Widths& widths, const auto& grouping) {
      const Groups groups = lattice_groups(cube, cube.box(), widths);
      check_commutative(groups, slab, grouping, engine, ranks);
      check_ordered(groups, slab, grouping, engine, ranks);
    });
  });
}

TEST(GroupsAcrossRanks, AMeshGivesTheSameBitsOnAnySplit) {
  const bf::Mesh<3> whole(refined_grid(), refined_blocks());
  const Groups planes = mesh_groups(whole, 8, [](const Spot& spot) { return coarse(spot, 1); });
  const Groups halves = mesh_groups(whole, 5, [](const Spot& spot) { return coarse(spot, 2) / 10; });
  const Groups blocks =
      mesh_groups(whole, whole.block_count(), [](const Spot& spot) { return spot.local[0]; });
  on_each_split([&](MPI_Comm communicator, const bf::Ranks& ranks, const auto& engine) {
    const bf::Mesh<3> mesh(refined_grid(), share_of(refined_blocks(), ranks), ranks);
    const Array<double> array = filled(mesh);
    EXPECT_THAT(traffic(communicator, [&] { check_ordered(planes, array, bf::keep_axes(1), engine); }),
                ElementsAre("Iallreduce", "Allreduce"));
    check_commutative(planes, array, bf::keep_axes(1), engine);
    check_commutative(halves, array, bf::bins(bf::coordinate(mesh, 2), bf::Edges::linear(2, 0, 1)), engine);

    // A block's result stays on its rank unless the call names the ranks.
    check_ordered(blocks, array, bf::per_block(), engine, ranks);
    const Groups own(blocks.begin() + mesh.first_block(),
                     blocks.begin() + mesh.first_block() + mesh.block_count());
    EXPECT_THAT(traffic(communicator, [&] { check_ordered(own, array, bf::per_block(), engine); }),
                testing::IsEmpty());
  });
}

TEST(GroupsAcrossRanks, AProjectionGivesTheSameBitsOnAnySplit) {
  bf::Grid<3> grid = refined_grid();
  grid.geometry = bf::Geometry::spherical;
  const bf::Mesh<3> whole(grid, three_levels());
  const Image image{{2, 2, 2}, {false, true, true}, {{3, 9, 13}, {14, 18, 23}}};
  const Groups groups = image_groups(whole, image);
  const auto masses = [&](const bf::Mesh<3>& mesh) {
    return values_of(
        bf::reduce(Host(), bf::by_volume(filled(mesh)), bf::slice(mesh, 1, 0, 0.5), exact(bf::Sum{})));
  };
  const std::vector<double> right = masses(whole);
  on_each_split([&](MPI_Comm /*communicator*/, const bf::Ranks& ranks, const auto& engine) {
    const bf::Mesh<3> mesh(grid, share_of(three_levels(), ranks), ranks);
    check_commutative(groups, filled(mesh), bf::at_level(mesh, 2, bf::over_axes(0), image.box), engine);
    EXPECT_EQ(masses(mesh), right);
  });
}

TEST(GroupsAcrossRanks, ProjectionsAndEdgesMustAgree) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  const bool odd_one = ranks.rank() == 2;
  const bf::Mesh<3> mesh(refined_grid(), share_of(three_levels(), ranks), ranks);
  const Array<double> array = filled(mesh);
  const auto refusal = [&](const auto& grouping) {
    return error_of(
        [&] { bf::reduce(Host(), ranks, [&] { return bf::by_volume(array); }, grouping, exact(bf::Sum{})); });
  };
  EXPECT_THAT(error_of([&] { bf::slice(mesh, 0, 0, odd_one ? 2 : 0); }), HasSubstr("it has no position 2"));
  EXPECT_THAT(refusal(bf::slice(mesh, 0, 0, odd_one ? 1 : 0)), HasSubstr("different groupings"));
  const auto plane = bf::slice(mesh, 0, 0, 0);
  EXPECT_THAT(refusal(odd_one ? bf::AtLevel<3, 2>() : plane), HasSubstr("default-constructed"));
  EXPECT_THAT(refusal(bf::bins(array, bf::Edges::linear(2, 0, 1).half_open(odd_one))),
              HasSubstr("different groupings"));
}

TEST(GroupsAcrossRanks, EachRankGetsItsOwnBlocksOfAMeshArray) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  const Array<double> fine = filled(bf::Mesh<3>::split(unit_grid({2, 2, 12}), {2, 2, 2}, ranks));
  const Array<double> by_block("by block", fine.mesh().coarsened({1, 1, 2}));
  const Array<double> by_grid("by grid", bf::Mesh<3>::split(unit_grid({2, 2, 6}), {1, 1, 4}, ranks));
  bf::reduce_into(ranks, by_block, fine, bf::per_block(bf::windows(1, 1, 2)), bf::Max{});
  bf::reduce_into(by_grid, fine, bf::windows(1, 1, 2), bf::Max{});
  for (const Array<double>& coarse : {by_block, by_grid}) {
    for (const Spot& spot : spots_of(coarse.mesh())) {
      const auto [k, j, i] = spot.global;
      EXPECT_EQ(coarse(spot.local),
                std::max(value_at({{}, {k, j, 2 * i}, 0}), value_at({{}, {k, j, 2 * i + 1}, 0})));
    }
  }
}

TEST(GroupsAcrossRanks, AnOutputIsEmptyOnlyIfNoRankHasACellForIt) {
  on_each_split([&](MPI_Comm /*communicator*/, const bf::Ranks& ranks, const auto& engine) {
    const auto values = view_of<double>({ranks.rank() == ranks.size() - 1 ? 4.0 : -1.0, -1});
    const auto out = view_of<double>({9, 9});
    bf::reduce_into(engine, ranks, out, bf::where(values, AtLeast{0}),
                    bf::when_empty(bf::windows(1), bf::Empty::keep), bf::Sum{});
    EXPECT_EQ(std::pair(out(0), out(1)), std::pair(4.0, 9.0));
  });
}

TEST(GroupsAcrossRanks, ARankWithNoCellsDoesNotShapeTheOutput) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  for (int idle = 0; idle < ranks.size(); ++idle) {
    const auto box = ranks.rank() == idle ? bf::Box<2>{{0, 0}, {0, 100}} : bf::Box<2>{{0, 1}, {2, 3}};
    EXPECT_THAT(values_of(bf::reduce(ranks, bf::field<Host>(box, [](int /*j*/, int i) { return i; }),
                                     bf::keep_axes(1), bf::Max{})),
                ElementsAre(1, 2));
  }
}

TEST(GroupsAcrossRanks, BlocksNeedNumbersOfTheirOwn) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  const auto peaks = [&](int first) {
    const auto cells =
        bf::field<Host>(bf::Box<2>{{first, 0}, {first + 1, 3}}, [](int m, int i) { return m + i; });
    return values_of(bf::reduce(ranks, cells, bf::per_block(), bf::Max{}));
  };
  EXPECT_THAT(peaks(ranks.rank()), ElementsAre(2, 3, 4, 5));
  EXPECT_THAT(error_of([&] { peaks(0); }), HasSubstr("the ranks hold 4 blocks but have only 1 numbers"));
}

TEST(GroupsAcrossRanks, OneRanksMistakeReachesThemAll) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  const Cube cube = random_cube({2, 2, 2});
  const auto refusal = [&](int axis, int outputs) {
    const auto out = view_of(std::vector(outputs, 9.0));
    const std::string error =
        error_of([&] { bf::reduce_into(ranks, out, cube, bf::keep_axes(axis), bf::Sum{}); });
    EXPECT_EQ(out(0), 9);
    return error;
  };
  const bool odd_one = ranks.rank() == 2;
  EXPECT_THAT(refusal(odd_one ? 3 : 0, 2), HasSubstr("there is no axis 3"));
  EXPECT_THAT(refusal(odd_one ? 1 : 0, 2), HasSubstr("the ranks were given different groupings"));
  EXPECT_THAT(refusal(0, odd_one ? 3 : 2), HasSubstr("is 3 but the grouping gives 2 results"));
}

TEST(GroupsAcrossRanks, EachValueOfACellIsLocatedOnItsOwnRank) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  const Kokkos::Array<double, 2> cell{ranks.rank() == 2 ? NAN : 0.0, ranks.rank() == 1 ? 5.0 : 0.0};
  const auto [health, peaks] = bf::reduce(ranks, view_of(std::vector(3, cell)), bf::Health{}, bf::ArgMax{});
  EXPECT_EQ(std::tuple(health[0].nans, health[0].first.owner, health[1].ok(), peaks[1].owner),
            std::tuple(3, 2, true, 1));
}

}  // namespace
}  // namespace test
