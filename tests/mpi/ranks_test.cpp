#include <gmock/gmock.h>

#include "mpi/splits.hpp"
#include "mpi/traffic.hpp"
#include "support/check.hpp"
#include "support/exact_oracle.hpp"
#include "support/meshes.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Ranks, RunsOnFour) { EXPECT_EQ(bf::mpi_ranks(MPI_COMM_WORLD).size(), 4); }

TEST(Ranks, EachReducerMergesByItsOwnRuleInOneCollective) {
  std::mt19937_64 random(1);
  const auto values = spread_values<double>(5000, -10, 10, random);
  const auto right = oracle(Cells<double>(values.begin(), values.end()));
  const auto exactly = exact_oracle(values);
  on_each_split([&](MPI_Comm communicator, const bf::Ranks& ranks, const auto& engine) {
    double rough = 0;
    const auto calls = traffic(communicator, [&] {
      const auto [sum, exact_sum, variance, most, hash, first, count] = bf::reduce(
          engine, ranks, view_of(share_of(values, ranks)), bf::Sum{}, exact(bf::Sum{}), exact(bf::Variance{}),
          bf::Max{}, OrderedHash{}, bf::with_initial(bf::op::Plus{}, 1e9), bf::Count{});
      EXPECT_TRUE(close(sum, right.sum, right.magnitudes));
      EXPECT_TRUE(close(first, 1e9 + right.sum, 1e9));
      EXPECT_EQ(std::tuple(exact_sum, variance, most, hash, count),
                std::tuple(exactly.sum, exactly.variance, values[right.greatest], right.hash, 5000));
      rough = sum;
    });
    EXPECT_THAT(calls, ElementsAre("Iallreduce"));
    double on_first = rough;
    MPI_Bcast(&on_first, 1, MPI_DOUBLE, 0, communicator);
    EXPECT_EQ(rough, on_first);
  });
}

TEST(Ranks, AnExtremumNamesItsOwner) {
  on_each_split([&](MPI_Comm /*communicator*/, const bf::Ranks& ranks, const auto& engine) {
    const int last = ranks.size() - 1;
    const auto [low, peak] = bf::reduce(
        engine, ranks, view_of<double>({0, 0, ranks.rank() == last ? 5.0 : 0.0}), bf::ArgMin{}, bf::ArgMax{});
    EXPECT_EQ(std::tuple(low.owner, low.index[0], peak.owner, peak.index[0]), std::tuple(0, 0, last, 2));
    EXPECT_FALSE(bf::reduce(engine, ranks, view_of<double>({}), bf::ArgMax{}).found);
  });
}

TEST(Ranks, ResultsMayGoToAViewOrAKokkosReducer) {
  on_each_split([&](MPI_Comm /*communicator*/, const bf::Ranks& ranks, const auto& engine) {
    const Kokkos::View<long, Shared> total("total");
    bf::reduce_into(engine, ranks, total, view_of<int>({1, 2}), bf::Sum{});
    EXPECT_EQ(total(), 3 * ranks.size());
    bf::reduce_into(engine, total,
                    Array<int>("cells", bf::Mesh<3>::split(unit_grid({4, 4, 4}), {2, 2, 2}, ranks)),
                    bf::Count{});
    EXPECT_EQ(total(), 64);
    int most = 0;
    bf::reduce(engine, ranks, view_of<int>({ranks.rank()}), Kokkos::Max<int, Kokkos::HostSpace>(most));
    EXPECT_EQ(most, ranks.size() - 1);
  });
}

TEST(Ranks, AnErrorOnOneRankIsThrownOnAll) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  const auto mismatched = [&] {
    return bf::products(view_of<int>({1}), view_of(std::vector<int>(ranks.rank() < 2 ? 1 : 7)));
  };
  std::string message;
  EXPECT_THAT(
      traffic(MPI_COMM_WORLD, [&] { message = error_of([&] { bf::reduce(ranks, mismatched, bf::Sum{}); }); }),
      ElementsAre("Iallreduce", "Allreduce"));
  EXPECT_EQ(message, "blockfold::products: \"values\" is 1 but \"values\" is 7 (on rank 2)");
  EXPECT_EQ(error_of([&] { ranks.together(mismatched); }), message);

  const Kokkos::View<int[3], Kokkos::HostSpace> cells =
      ranks.rank() == 3 ? decltype(cells)() : decltype(cells)("cells");
  EXPECT_THAT(error_of([&] { bf::reduce(ranks, cells, bf::Sum{}); }), HasSubstr("has no memory (on rank 3)"));
  const auto throwing = bf::field<Host>(bf::Box<1>{.end = 9},
                                        [&](int i) { return std::vector<int>(10 - 2 * ranks.rank()).at(i); });
  EXPECT_THAT(error_of([&] { bf::reduce(ranks, throwing, bf::Sum{}); }), HasSubstr("(on rank 1)"));
  EXPECT_THAT(error_of([&] { bf::reduce(Host(), ranks, view_of<int>({}), std::plus<>()); }),
              HasSubstr("no rank has a cell"));

  Blocks blocks;
  if (ranks.rank() > 1) blocks.push_back({{.end = {2, 2, 2}}});
  EXPECT_THAT(error_of([&] { bf::Mesh<3>(unit_grid({2, 2, 2}), blocks, ranks); }),
              HasSubstr("overlaps block 1"));
  const Array<int> array("array", bf::Mesh<3>::split(unit_grid({2, 2, 2}), {1, 1, 1}, ranks));
  EXPECT_THAT(
      error_of([&] { bf::reduce(Host(), array, [&](int a, int b) { return a + b + ranks.rank(); }); }),
      HasSubstr("must be stateless"));
  EXPECT_THAT(error_of([] { bf::mpi_ranks(MPI_COMM_NULL); }), HasSubstr("MPI_COMM_NULL"));
}

TEST(Ranks, WhatOneRankKnowsOfAMeshStopsThemAll) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  EXPECT_THAT(error_of([&] { bf::Mesh<1>::split({{bf::Axis(16)}}, {ranks.rank() == 2 ? 2 : 4}, ranks); }),
              HasSubstr("ranks 0 and 2 were given different grids or block sizes"));
  std::vector<bf::MeshBlock<1>> own{{{{ranks.rank()}, {ranks.rank() + 1}}}};
  if (ranks.rank() == 3) own[0].faces[0] = {2, 3};
  const bf::Mesh<1> mesh({{bf::Axis(4)}}, own, ranks);
  EXPECT_THAT(error_of([&] { bf::volumes(mesh.on_nodes()); }), HasSubstr("has no volumes"));
  EXPECT_EQ(bf::reduce(bf::Ranks(), bf::volumes(mesh), bf::ArgMax{}).owner, ranks.rank());
}

TEST(Ranks, ACodeMaySendStatesItself) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  const auto mine = bf::reduce_state(ranks, view_of<double>({1e16 * (ranks.rank() - 1.5), 1}),
                                     exact(bf::Sum{}), bf::ArgMax{});
  std::vector<std::remove_const_t<decltype(mine)>> states(ranks.size());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(&mine, sizeof mine, MPI_BYTE, states.data(), sizeof mine, MPI_BYTE, MPI_COMM_WORLD,
                 &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int rank = 1; rank < ranks.size(); ++rank) states[0].merge(states[rank]);
  const auto [sum, peak] = states[0].finish();
  EXPECT_EQ(std::tuple(sum, peak.owner), std::tuple(4.0, 3));
}

struct Wave {
  bf::Mesh<3> mesh;

  KOKKOS_FUNCTION double operator()(int block, int k, int j, int i) const {
    const auto& first = mesh.box(block).begin;
    return 0.1 * static_cast<double>((first[0] + k + 2 * (first[1] + j) + 3 * (first[2] + i)) % 7);
  }
};

TEST(Ranks, AMeshGivesTheSameBitsHoweverItIsShared) {
  std::mt19937_64 random(2);
  const auto grid = unit_grid({6, 8, 10}, {false, true, false});
  Blocks blocks = cut_up({.end = {6, 8, 10}}, 0, 12, random);
  blocks.insert(blocks.begin() + 2, {{{2, 0, 4}, {8, 10, 12}}, 1});
  const auto results = [](const auto& engine, const bf::Mesh<3>& mesh, const bf::Mesh<3>& nodes) {
    const auto [sum, peak, hash] = bf::reduce(engine, by_volume(bf::field(mesh, Wave{mesh})),
                                              exact(bf::Sum{}), bf::ArgMax{}, bf::unweighted(OrderedHash{}));
    EXPECT_EQ(peak.owner == mesh.ranks().rank(),
              peak.block - mesh.first_block() == peak.local[0] && mesh.block_count() > 0);

    return std::tuple(sum, hash, peak.block, peak.position[1], to_string(peak.index),
                      bf::reduce(engine, bf::field(nodes, Wave{nodes}), bf::Count{}));
  };
  const bf::Mesh<3> whole(grid, blocks);
  const auto alone = results(Host(), whole, whole.on_nodes());
  on_each_split([&](MPI_Comm communicator, const bf::Ranks& ranks, const auto& engine) {
    const bf::Mesh<3> mesh(grid, share_of(blocks, ranks), ranks);
    const auto nodes = mesh.on_nodes();
    EXPECT_THAT(traffic(communicator, [&] { EXPECT_EQ(results(engine, mesh, nodes), alone); }),
                ElementsAre("Iallreduce", "Iallreduce"));
    EXPECT_EQ(bf::reduce(engine, bf::Ranks(), bf::volumes(mesh), bf::Count{}), mesh.size());
  });
}

TEST(Ranks, SplittingSharesTheCellsEvenly) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  const auto mesh = bf::Mesh<3>::split(unit_grid({17, 30, 30}), {16, 4, 4}, ranks);
  EXPECT_NEAR(mesh.size(), 17 * 30 * 30 / 4.0, 16 * 4 * 4);
  EXPECT_EQ(bf::reduce(bf::volumes(bf::Mesh<3>::split(unit_grid({2, 2, 2}), {2, 2, 2}, ranks)), bf::Sum{}),
            1);
}

TEST(Ranks, GhostsCrossRanksOnACommunicatorOfTheirOwn) {
  std::mt19937_64 random(3);
  on_each_split([&](MPI_Comm communicator, const bf::Ranks& ranks, const auto& /*engine*/) {
    const bf::Mesh<3> mesh(unit_grid({3, 7, 9}, {true, false, true}),
                           share_of(cut_up({.end = {3, 7, 9}}, 0, 20, random), ranks), ranks);
    check_exchange(Array<double>("cells", mesh, bf::Ghosts{2}));
    const Array<double> edges("edges", mesh.staggered({1, 0, 1}), bf::Ghosts{1, 2, 0});
    const auto calls = traffic(communicator, [&] { check_exchange(edges); });
    EXPECT_THAT(calls, testing::Each("Isend elsewhere"));
    EXPECT_LT(calls.size(), ranks.size());
  });
}

}  // namespace
}  // namespace test
