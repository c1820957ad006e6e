#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include "support/check.hpp"
#include "support/meshes.hpp"

// Wrapped arrays are taken in the order of their memory, which no result but a rounded one may show.

namespace test {
namespace {

/// Every layout has this one type, so that each call is compiled once.
using Wrapped = bf::MeshArray<double, 3, Shared, true>;
using bf::detail::Traversal;

/// One View with the block fastest, a View for each block with k fastest, and one View with i fastest.
std::array<Wrapped, 3> layouts_on(const bf::Mesh<3>& mesh) {
  using BlockView = Kokkos::View<double***, Kokkos::LayoutLeft, Shared>;
  std::vector<BlockView> list;
  int most[3] = {};
  for (int block = 0; block < mesh.block_count(); ++block) {
    const auto stored = [&](int axis) { return mesh.extent(block, axis) + 2; };
    list.emplace_back("block", stored(0), stored(1), stored(2));
    for (int axis = 0; axis < 3; ++axis) most[axis] = std::max(most[axis], stored(axis));
  }
  const Kokkos::View<double*****, Kokkos::LayoutLeft, Shared> left("left", mesh.block_count() + 1, 2, most[0],
                                                                   most[1], most[2]);
  const Kokkos::View<double****, Kokkos::LayoutStride, Shared> right =
      Kokkos::View<double****, Kokkos::LayoutRight, Shared>("right", mesh.block_count(), most[0], most[1],
                                                            most[2]);
  return {bf::wrap(mesh, left, 1, bf::Ghosts{1}), bf::wrap(mesh, list, bf::Ghosts{1}),
          bf::wrap(mesh, right, bf::Ghosts{1})};
}

/// Even, uneven, staggered and refined. The blocks are shuffled, so that their numbers do not settle ties.
std::vector<bf::Mesh<3>> meshes() {
  std::mt19937_64 random(3);
  const auto even = bf::Mesh<3>::split(unit_grid({12, 12, 40}), {6, 3, 5});
  Blocks blocks;
  for (int block = 0; block < even.block_count(); ++block) blocks.push_back({even.box(block), 0});
  std::ranges::shuffle(blocks, random);
  const bf::Mesh<3> shuffled(even.grid(), blocks);
  blocks.push_back({{{2, 2, 4}, {8, 8, 12}}, 1});
  blocks.push_back({{{12, 6, 10}, {24, 12, 20}}, 1});
  return {shuffled,
          {even.grid(), blocks},
          even.on_faces(0),
          shuffled.on_nodes(),
          bf::Mesh<3>::split(unit_grid({37, 4, 30}), {17, 3, 4}),
          {unit_grid({9, 11, 20}), cut_up({.end = {9, 11, 20}}, 0, 12, random)}};
}

/// The cells that a reduction takes, by block and then by index.
std::vector<Spot> counted(const bf::Mesh<3>& mesh) {
  const Array<int> taken("taken", mesh);
  bf::reduce(bf::field<Host>(mesh, [&](int b, int k, int j, int i) { return taken(b, k, j, i) = 1; }),
             bf::Sum{});
  std::vector<Spot> spots = spots_of(mesh);
  std::erase_if(spots, [&](const Spot& spot) { return taken(spot.local) == 0; });
  return spots;
}

/// Whole numbers, which tie often and sum exactly, among ghosts and covered cells that would spoil any
/// result.
void fill_with_ties(const Wrapped& array, const std::vector<Spot>& spots) {
  for (const Spot& spot : spots_of(array.mesh(), {1, 1, 1})) array(spot.local) = 1e300;
  std::mt19937_64 random(spots.size());
  for (const Spot& spot : spots) array(spot.local) = static_cast<double>(random() % 16);
}

struct Expected {
  double sum = 0;
  double peak = -1;
  Index3 middle{};
  bf::Coordinates<4> local;
  OrderedHash::State hash = OrderedHash::identity();

  void add(const bf::Mesh<3>& mesh, const Spot& spot, double value) {
    sum += value;
    OrderedHash::add(hash, value);
    Index3 at = spot.global;
    for (int axis = 0; axis < 3; ++axis)
      at[axis] = (2 * at[axis] + (mesh.is_staggered(axis) ? 0 : 1)) << (1 - spot.level);
    if (value < peak || (value == peak && at > middle)) return;
    peak = value;
    middle = at;
    local = spot.local;
  }
};

template <class Body>
void for_each_layout(const Body& body) {
  for (const bf::Mesh<3>& mesh : meshes()) {
    const std::vector<Spot> spots = counted(mesh);
    for (const Wrapped& array : layouts_on(mesh)) {
      SCOPED_TRACE(to_string(mesh) + " in " + array.label());
      fill_with_ties(array, spots);
      body(array, spots);
      if (testing::Test::HasFailure()) return;
    }
  }
}

TEST(MeshLayouts, FieldsFollowTheMemoryOfTheirArray) {
  const auto order_of = [](const auto& field) {
    Traversal chosen{};
    bf::detail::with_traversal<true>(field, [&](auto order) { chosen = order; });
    return chosen;
  };
  const auto all = meshes();
  const auto [left, list, right] = layouts_on(all.front());
  EXPECT_EQ(order_of(bf::by_volume(left)), Traversal::first_fastest);
  EXPECT_EQ(order_of(bf::by_volume(list)), Traversal::second_fastest);
  EXPECT_EQ(order_of(bf::by_volume(right)), Traversal::last_fastest);
  EXPECT_EQ(order_of(bf::field(all.front(), left, Kokkos::LayoutLeft{})), Traversal::first_fastest);
  EXPECT_EQ(order_of(layouts_on(all.back())[0]), Traversal::second_fastest);
}

TEST(MeshLayouts, SumsTiesAndPredicates) {
  for_each_layout([](const Wrapped& array, const std::vector<Spot>& spots) {
    Expected expected;
    for (const Spot& spot : spots) expected.add(array.mesh(), spot, array(spot.local));
    for_each_engine([&](const auto& engine) {
      const auto [sum, peak] = bf::reduce(engine, array, bf::Sum{}, bf::ArgMax{});
      EXPECT_EQ(sum, expected.sum);
      EXPECT_EQ(to_string(peak.local), to_string(expected.local));
      const auto [again, hash] = bf::reduce(engine, array, bf::Sum{}, OrderedHash{});
      EXPECT_EQ(again, expected.sum);
      EXPECT_EQ(hash, expected.hash.hash);
    });
  });
}

TEST(MeshLayouts, AFunctionRunsOnceAndItsSumKeepsItsBits) {
  for_each_layout([](const Wrapped& array, const std::vector<Spot>& spots) {
    Expected expected;
    for (const Spot& spot : spots) {
      if (array(spot.local) < 14) expected.add(array.mesh(), spot, array(spot.local) / 7);
    }
    std::int64_t calls = 0;
    const auto sevenths =
        bf::map([](double value) { return value / 7; }, bf::where(array, [&calls](double value) {
                  Kokkos::atomic_inc(&calls);
                  return value < 14;
                }));
    const auto [first, unused] = bf::reduce(host_instances().front(), sevenths, bf::Sum{}, bf::ArgMax{});
    EXPECT_NEAR(first, expected.sum, 1e-12 * expected.sum);
    for (const Host& host : host_instances()) {
      const auto [sum, peak] = bf::reduce(host, sevenths, bf::Sum{}, bf::ArgMax{});
      EXPECT_TRUE(identical(sum, first));
      EXPECT_EQ(to_string(peak.local), to_string(expected.local));
      calls = 0;
      const auto [again, hash] = bf::reduce(host, sevenths, bf::Sum{}, OrderedHash{});
      EXPECT_TRUE(identical(again, first));
      EXPECT_EQ(hash, expected.hash.hash);
      EXPECT_EQ(calls, std::ssize(spots));
    }
  });
}

TEST(MeshLayouts, TheAxesOfEachBlock) {
  for_each_layout([](const Wrapped& array, const std::vector<Spot>& spots) {
    for_each_engine([&](const auto& engine) {
      const auto peaks = bf::reduce(engine, array, bf::per_block(bf::keep_axes(0, 2)), bf::ArgMax{});
      std::vector<Expected> expected(peaks.size());
      for (const Spot& spot : spots) {
        const auto& at = spot.local;
        expected[(at[0] * peaks.extent(1) + at[1]) * peaks.extent(2) + at[3]].add(array.mesh(), spot,
                                                                                  array(at));
      }
      for (std::size_t output = 0; output < expected.size(); ++output)
        ASSERT_EQ(to_string(peaks.data()[output].local), to_string(expected[output].local));
    });
  });
}

TEST(MeshLayouts, TheWindowsOfTheWholeGrid) {
  for_each_layout([](const Wrapped& array, const std::vector<Spot>& spots) {
    for_each_engine([&](const auto& engine) {
      const auto sums = bf::reduce(engine, array, bf::windows(5, 1, 3), bf::Sum{});
      std::vector<double> expected(sums.size());
      for (const Spot& spot : spots) {
        const auto coarse = [&](int axis) { return spot.global[axis] >> spot.level; };
        expected[(coarse(0) / 5 * sums.extent(1) + coarse(1)) * sums.extent(2) + coarse(2) / 3] +=
            array(spot.local);
      }
      EXPECT_EQ(std::vector(sums.begin(), sums.end()), expected);
    });
  });
}

TEST(MeshLayouts, BinsWhoseKeysAreInAnyLayout) {
  for_each_layout([](const Wrapped& array, const std::vector<Spot>& spots) {
    for (const Wrapped& keys : layouts_on(array.mesh())) {
      keys.copy_from(array);
      std::array<double, 4> expected{};
      for (const Spot& spot : spots) expected[static_cast<int>(array(spot.local)) / 4] += array(spot.local);
      for_each_engine([&](const auto& engine) {
        const auto sums = bf::reduce(engine, array, bf::bins(keys, bf::Edges::linear(4, 0, 16)), bf::Sum{});
        for (int bin = 0; bin < 4; ++bin) EXPECT_EQ(sums(bin), expected[bin]);
      });
    }
  });
}

struct Increment {
  Wrapped array;

  KOKKOS_FUNCTION void operator()(int block, int k, int j, int i) const { array(block, k, j, i) += 1; }
};

TEST(MeshLayouts, ForEachVisitsEveryInteriorCellOnce) {
  for_each_layout([](const Wrapped& array, const std::vector<Spot>& /*spots*/) {
    array.fill(1);
    bf::for_each(Device(), array, Increment{array});
    bf::for_each(array.mesh(), Increment{array}, Kokkos::LayoutLeft{});
    Kokkos::fence();
    for (const Spot& spot : spots_of(array.mesh(), {1, 1, 1}))
      ASSERT_EQ(array(spot.local), is_interior(array.mesh(), spot) ? 3 : 1e300);
  });
}

TEST(MeshLayouts, ForEachOnABoxCanTakeTheFirstIndexFastest) {
  std::vector<std::array<int, 2>> visited;
  bf::for_each(
      host_instances().front(), bf::Box<2>{{-1, 5}, {1, 7}}, [&](int j, int i) { visited.push_back({j, i}); },
      Kokkos::LayoutLeft{});
  EXPECT_EQ(visited, (std::vector<std::array<int, 2>>{{-1, 5}, {0, 5}, {-1, 6}, {0, 6}}));
}

}  // namespace
}  // namespace test
