#include <gmock/gmock.h>

#include <map>
#include <optional>
#include <set>

#include "support/check.hpp"
#include "support/exact_oracle.hpp"
#include "support/meshes.hpp"
#include "support/tools.hpp"

namespace test {
namespace {

/// Twice the coordinates of a cell's middle, in cells of level 3.
Index3 middle_of(const Spot& spot) {
  Index3 middle = spot.global;
  for (std::int64_t& along : middle) along = (2 * along + 1) << (3 - spot.level);
  return middle;
}

/// The cells that no finer block reaches into.
std::vector<Spot> uncovered(const bf::Mesh<3>& mesh) {
  std::vector<Spot> spots = spots_of(mesh);
  std::erase_if(spots, [&](const Spot& spot) {
    for (int block = 0; block < mesh.block_count(); ++block) {
      const int finer = mesh.level(block) - spot.level;
      if (finer > 0 && mesh.box(block).contains(
                           {spot.global[0] << finer, spot.global[1] << finer, spot.global[2] << finer}))
        return true;
    }
    return false;
  });
  return spots;
}

void expect_at(const bf::Mesh<3>& mesh, const bf::MeshLocated<double, 3>& located, const Spot& spot,
               double value) {
  ASSERT_TRUE(located.found);
  EXPECT_TRUE(identical(located.value, value));
  EXPECT_EQ(to_string(located.local), to_string(spot.local));
  EXPECT_EQ(to_string(located.index), to_string(bf::Coordinates<3>(spot.global)));
  EXPECT_EQ(std::tuple(located.block, located.level), std::tuple(spot.local[0], spot.level));
  for (int axis = 0; axis < 3; ++axis) {
    const auto cells = static_cast<double>(mesh.grid().axes[axis].cells(3));
    EXPECT_NEAR(located.position[axis], static_cast<double>(middle_of(spot)[axis]) / 2 / cells, 1e-15);
  }
}

/// Writes to `array`, and reduces `field`, which has the same values.
template <class Field, class Writable>
void check_mesh(const Field& field, const Writable& array) {
  const bf::Mesh<3>& mesh = array.mesh();
  const std::vector<Spot> spots = uncovered(mesh);
  ASSERT_EQ(mesh.size(), spots.size());
  std::vector<Spot> by_position = spots;
  std::ranges::sort(by_position, {}, middle_of);
  for (const Spot& spot : spots_of(mesh, {array.ghosts(0), array.ghosts(1), array.ghosts(2)}))
    array(spot.local) = 1e300;

  std::mt19937_64 random(spots.size());
  for (const Data data : {Data::spread, Data::ties, Data::special}) {
    const std::vector<double> values = make_values<double>(std::ssize(spots), data, random);
    for (std::size_t at = 0; at < spots.size(); ++at) array(spots[at].local) = values[at];
    Cells<double> ordered;
    for (const Spot& spot : by_position) ordered.emplace_back(array(spot.local));
    const auto right = oracle(ordered);
    const std::uint64_t hash = oracle(Cells<double>(values.begin(), values.end())).hash;
    const double sum = exact_oracle(values).sum;
    for_each_engine([&](const auto& engine) {
      if (testing::Test::HasFailure()) return;
      const auto [count, rough, exactly, low, peak] =
          bf::reduce(engine, field, bf::Count{}, bf::Sum{}, exact(bf::Sum{}), bf::ArgMin{}, bf::ArgMax{});
      EXPECT_EQ(count, right.count);
      EXPECT_TRUE(close(rough, right.sum, right.magnitudes));
      EXPECT_TRUE(identical(exactly, sum));
      expect_at(mesh, low, by_position[right.least], *ordered[right.least]);
      expect_at(mesh, peak, by_position[right.greatest], *ordered[right.greatest]);
      EXPECT_EQ(bf::reduce(engine, field, OrderedHash{}), hash);
    });
  }
}

struct Read {
  Array<double> array;

  KOKKOS_FUNCTION double operator()(int block, int k, int j, int i) const { return array(block, k, j, i); }
};

void check_stored_and_computed(const bf::Mesh<3>& mesh, int ghosts) {
  SCOPED_TRACE(to_string(mesh));
  const Array<double> array("array", mesh, bf::Ghosts{ghosts});
  check_mesh(array, array);
  check_mesh(bf::field(mesh, Read{array}), array);
}

TEST(MeshReduce, SplitDomains) {
  check_stored_and_computed(bf::Mesh<3>::split(unit_grid({4, 18, 64}), {2, 9, 16}), 2);
  check_stored_and_computed(bf::Mesh<3>::split(unit_grid({7, 9, 53}), {3, 5, 16}), 1);
  check_stored_and_computed(bf::Mesh<3>::split(unit_grid({5, 6, 7}), {1, 1, 1}), 0);
  check_stored_and_computed(bf::Mesh<3>::split(unit_grid({6, 20, 32}), {99, 99, 99}), 0);
}

TEST(MeshReduce, UnevenBlocksInAnyOrder) {
  std::mt19937_64 random(1);
  for (const int count : {3, 60})
    check_stored_and_computed({unit_grid({9, 11, 48}), cut_up({.end = {9, 11, 48}}, 0, count, random)}, 1);
}

TEST(MeshReduce, CoarseCellsUnderFinerBlocksAreLeftOut) {
  std::mt19937_64 random(2);
  Blocks blocks = cut_up({.end = {8, 8, 16}}, 0, 4, random);
  // A hole in the middle, a block on a wall, and one two levels finer than what is under it.
  blocks.push_back({{{4, 4, 6}, {10, 12, 20}}, 1});
  blocks.push_back({{{12, 0, 0}, {16, 16, 16}}, 1});
  blocks.push_back({{{10, 10, 14}, {16, 20, 30}}, 2});
  blocks.push_back({{{0, 0, 32}, {4, 8, 64}}, 2});
  check_stored_and_computed({unit_grid({8, 8, 16}), blocks}, 1);
}

TEST(MeshReduce, ACodesOwnViews) {
  const auto mesh = bf::Mesh<3>::split(unit_grid({6, 10, 40}), {3, 5, 16});
  const Kokkos::View<double*****, Kokkos::LayoutRight, Shared> right("u", mesh.block_count() + 2, 3, 3, 9,
                                                                     20);
  const auto variable = bf::wrap(mesh, right, 2, bf::Ghosts{0, 2, 2});
  EXPECT_EQ(&variable(4, 1, -2, 3), &right(4, 2, 1, 0, 5));
  check_mesh(variable, variable);

  const Kokkos::View<double****, Kokkos::LayoutLeft, Shared> left("u", mesh.block_count(), 5, 7, 18);
  const auto strided = bf::wrap(mesh, left, bf::Ghosts{1});
  EXPECT_EQ(&strided(4, 1, -1, 3), &left(4, 2, 0, 4));
  check_mesh(strided, strided);

  std::vector<bf::Block<double, 3, Shared>> blocks;
  blocks.reserve(mesh.block_count());
  for (int block = 0; block < mesh.block_count(); ++block)
    blocks.emplace_back("rho", bf::Coordinates<3>{3, 5, mesh.extent(block, 2)}, bf::Ghosts{2});
  const auto separate = bf::wrap(mesh, blocks);
  EXPECT_EQ(&separate(5, 1, -1, 3), &blocks[5](1, -1, 3));
  blocks.clear();
  check_mesh(separate, separate);
}

TEST(MeshReduce, ViewsOfOneShapeWithDifferentStrides) {
  const auto mesh = bf::Mesh<3>::split(unit_grid({4, 40, 16}), {1, 40, 16});
  std::vector<Kokkos::View<double***, Kokkos::LayoutStride, Shared>> views;
  for (const int row : {16, 20, 20, 17}) {
    const Kokkos::View<double***, Kokkos::LayoutRight, Shared> padded("padded", 1, 40, row);
    views.emplace_back(Kokkos::subview(padded, Kokkos::ALL, Kokkos::ALL, std::pair(0, 16)));
  }
  check_mesh(bf::wrap(mesh, views), bf::wrap(mesh, views));
}

TEST(MeshReduce, LargeEnoughForStreams) {
  const auto mesh = bf::Mesh<3>::split(unit_grid({64, 96, 96}), {16, 16, 16});
  const Array<double> array("array", mesh, bf::Ghosts{1});
  bf::for_each(Host(), array,
               [&](int block, int k, int j, int i) { array(block, k, j, i) = block + (k ^ j ^ i); });
  for_each_host_instance([&](const Host& host) {
    const auto [sum, peak] = bf::reduce(host, array, bf::Sum{}, bf::ArgMax{});
    EXPECT_EQ(sum, 4096 * 144 * (71.5 + 7.5));
    EXPECT_EQ(to_string(peak.local), "(143, 0, 0, 15)");
  });
}

TEST(MeshReduce, LargeWithRowsOfSeveralLengths) {
  // Rows of 96 are whole groups, but after a block with rows of 41 they no longer begin with one.
  const auto mesh = bf::Mesh<2>::split({{bf::Axis(2404), bf::Axis(233)}}, {601, 96});
  constexpr double cells = 2404 * 233;
  for (const int ghosts : {0, 1}) {
    const Array<double, 2> array("array", mesh, bf::Ghosts{ghosts});
    bf::for_each(Host(), array, [&](int block, int j, int i) {
      array(block, j, i) =
          static_cast<double>(233 * (mesh.box(block).begin[0] + j) + mesh.box(block).begin[1] + i);
    });
    for (const Host& host : host_instances()) {
      const auto [sum, peak] = bf::reduce(host, array, bf::Sum{}, bf::ArgMax{});
      EXPECT_EQ(sum, cells * (cells - 1) / 2);
      EXPECT_EQ(to_string(peak.index), "(2403, 232)");
    }
  }
}

TEST(MeshReduce, MapsAndMasks) {
  const auto mesh = bf::Mesh<2>::split({{bf::Axis(40), bf::Axis(90)}}, {7, 32});
  const auto row = bf::field(mesh, [&](int block, int j, int /*i*/) { return mesh.box(block).begin[0] + j; });
  const auto column =
      bf::field(mesh, [&](int block, int /*j*/, int i) { return mesh.box(block).begin[1] + i; });
  const auto diagonal =
      bf::where(bf::map(std::plus(), row, column), [](std::int64_t sum) { return sum <= 60; });
  for_each_host_engine([&](const auto& engine) {
    const auto [count, peak] = bf::reduce(engine, diagonal, bf::Count{}, bf::ArgMax{});
    EXPECT_EQ(count, (61 + 22) * 20);
    EXPECT_EQ(to_string(peak.index), "(0, 60)");
  });
}

TEST(MeshReduce, NoBlocks) {
  for (const bf::Mesh<3>& mesh : {bf::Mesh<3>(), bf::Mesh<3>(unit_grid({4, 4, 4}), Blocks())}) {
    const Array<double> array("array", mesh, bf::Ghosts{1});
    bf::exchange_ghosts(array);
    bf::fill_ghosts(array, bf::ZeroGradient{});
    for_each_engine([&](const auto& engine) {
      const auto [count, rough, exactly, low, peak] =
          bf::reduce(engine, array, bf::Count{}, bf::Sum{}, exact(bf::Sum{}), bf::ArgMin{}, bf::ArgMax{});
      EXPECT_EQ(std::tuple(count, rough, exactly, low.value, peak.found),
                std::tuple(0, 0.0, 0.0, HUGE_VAL, false));
    });
  }
}

TEST(MeshReduce, SharedNodesCountOnce) {
  const auto nodes = bf::Mesh<1>::split({{bf::Axis(8)}}, {4}).on_nodes();
  const auto ones = bf::field(nodes, [](int /*block*/, int /*i*/) { return 1; });
  for_each_host_engine([&](const auto& engine) { EXPECT_EQ(bf::reduce(engine, ones, bf::Sum{}), 9); });
}

TEST(MeshReduce, EachFaceEdgeAndNodeIsTakenOnceFromTheFinestBlock) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 28; ++trial) {
    Blocks blocks = cut_up({.end = {4, 5, 6}}, 0, 1 + trial, random);
    if (trial % 2 == 1) {
      // These also meet in the middle of coarse cells.
      blocks.push_back({{{4, 4, 6}, {6, 10, 10}}, 1});
      for (const auto& fine : cut_up({{0, 2, 4}, {4, 6, 12}}, 1, 1 + trial / 4, random))
        blocks.push_back(fine);
    }
    const int axes = 1 + trial % 7;
    const auto mesh = bf::Mesh<3>(unit_grid({4, 5, 6}, {trial % 3 == 0, false, trial % 4 > 1}), blocks)
                          .staggered({axes & 1, axes >> 1 & 1, axes >> 2 & 1});
    const Array<int> visits("visits", mesh);
    bf::reduce(Host(),
               bf::field(mesh, [&](int block, int k, int j, int i) { return ++visits(block, k, j, i); }),
               bf::Sum{});

    // A value stands for the cells of level 1 that it spans on the axes that are not staggered.
    std::map<Index3, int> finest;
    std::map<Index3, std::multiset<int>> taken;
    for (Spot spot : spots_of(mesh)) {
      wrap_into(mesh, spot.level, spot.global);
      for (int corner = 0; corner < (spot.level == 0 ? 8 : 1); ++corner) {
        if ((corner & axes) != 0) continue;
        Index3 fine = spot.global;
        for (int axis = 0; axis < 3; ++axis)
          fine[axis] = (fine[axis] << (1 - spot.level)) + (corner >> axis & 1);
        finest[fine] = std::max(finest[fine], spot.level);
        for (int visit = 0; visit < visits(spot.local); ++visit) taken[fine].insert(spot.level);
      }
    }
    for (const auto& [place, level] : finest)
      ASSERT_THAT(taken[place], testing::ElementsAre(level))
          << "in trial " << trial << " at " << code_of(place);
  }
}

TEST(MeshReduce, APeriodicFaceIsTakenAtTheLowerEndOnAnySplit) {
  std::mt19937_64 random(4);
  for (int count = 1; count < 20; ++count) {
    const auto nodes =
        bf::Mesh<3>(unit_grid({4, 5, 6}, {true, true, true}), cut_up({.end = {4, 5, 6}}, 0, count, random))
            .on_nodes();
    const auto indices = bf::field<Host>(nodes, [&](int block, int k, int j, int i) {
      const auto& first = nodes.box(block).begin;
      return code_of({first[0] + k, first[1] + j, first[2] + i});
    });
    EXPECT_EQ(bf::reduce(indices, bf::Sum{}), 120 * (1 + 15'000 + 200 + 2.5));
  }
}

TEST(MeshReduce, StatesOfSharesMergeToTheWhole) {
  const Blocks blocks{{{{0, 0, 4}, {4, 4, 8}}}, {{{0, 0, 0}, {4, 4, 4}}}, {{{0, 0, 0}, {2, 2, 2}}, 1}};
  const auto share = [&](int first, int count) {
    const bf::Mesh<3> mesh(unit_grid({4, 4, 8}), blocks, bf::OwnBlocks{first, count, 7 * first});
    return bf::reduce_state(Array<double>("zeros", mesh), bf::Count{}, bf::ArgMax{});
  };
  auto state = share(0, 2);
  state.merge(share(2, 0));
  state.merge(share(2, 1));
  const auto [count, peak] = state.finish();
  EXPECT_EQ(peak.owner, 14);
  EXPECT_EQ(std::tuple(count, peak.block, peak.level, peak.position[2]),
            std::tuple(128 - 1 + 8, 2, 1, 1.0 / 32));
}

TEST(MeshReduce, IsOneLaunchAndAllocatesNothing) {
  const auto mesh = bf::Mesh<3>::split(unit_grid({20, 20, 20}), {3, 3, 3});
  const Array<double> array("array", mesh);
  const Kokkos::View<bf::MeshLocated<double, 3>, Shared> peak("peak");
  array(342, 1, 1, 0) = 4;
  for_each_engine([&](const auto& engine) {
    bf::reduce_into(engine, peak, array, bf::ArgMax{});
    const Events events = watch([&] { bf::reduce_into(engine, peak, array, bf::ArgMax{}); });
    EXPECT_THAT(events.launches, testing::ElementsAre("blockfold::reduce_into"));
    EXPECT_THAT(events.allocations, testing::IsEmpty());
    EXPECT_THAT(events.instance_fences, testing::IsEmpty());
    EXPECT_THAT(events.global_fences, testing::IsEmpty());
    Kokkos::fence();
    EXPECT_EQ(to_string(peak().index), "(19, 19, 18)");
  });
}

}  // namespace
}  // namespace test
