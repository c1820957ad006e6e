#include <gmock/gmock.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include "support/meshes.hpp"
#include "support/tools.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A block of 1, 2, 3 with four ghosts, which is more than the domain has cells.
template <class... Condition>
std::vector<double> filled(const Condition&... condition) {
  const bf::Block<double, 1, Shared> block("block", {3}, bf::Ghosts{4});
  for (int i = 0; i < 3; ++i) block(i) = i + 1;
  bf::fill_ghosts(Device(), block, condition...);
  Device().fence();
  return {block.view().data(), block.view().data() + 11};
}

struct Tens {
  KOKKOS_FUNCTION int operator()(int i) const { return 10 * i; }
};

TEST(FillGhosts, EachConditionOnABlock) {
  EXPECT_THAT(filled(bf::Constant{7}), ElementsAre(7, 7, 7, 7, 1, 2, 3, 7, 7, 7, 7));
  EXPECT_THAT(filled(bf::ZeroGradient{}), ElementsAre(1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3));
  EXPECT_THAT(filled(bf::Periodic{}), ElementsAre(3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1));
  EXPECT_THAT(filled(bf::Reflecting{}), ElementsAre(3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1));
  EXPECT_THAT(filled(bf::Reflecting{.odd = true}), ElementsAre(3, -3, -2, -1, 1, 2, 3, -3, -2, -1, 1));
  EXPECT_THAT(filled(bf::Side{.axis = 0, .upper = true}, Tens{}),
              ElementsAre(0, 0, 0, 0, 1, 2, 3, 30, 40, 50, 60));
}

TEST(FillGhosts, CornersTakeEachAxisInTurn) {
  const bf::HostBlock<int, 2> block("block", {2, 2}, bf::Ghosts{1});
  bf::for_each(block, [&](int j, int i) { block(j, i) = 1 + 2 * j + i; });
  bf::fill_ghosts(block, bf::Reflecting{.odd = true});
  EXPECT_THAT(std::vector(block.view().data(), block.view().data() + 16),
              ElementsAre(1, -1, -2, 2, -1, 1, 2, -2, -3, 3, 4, -4, 3, -3, -4, 4));
}

TEST(ExchangeGhosts, BetweenUnevenBlocksAndThroughPeriodicEnds) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 24; ++trial) {
    SCOPED_TRACE(trial);
    const bf::Mesh<3> mesh(unit_grid({2, 6, 9}, {trial % 2 == 0, trial % 3 == 0, trial % 5 < 3}),
                           cut_up({.end = {2, 6, 9}}, 0, 1 + trial, random));
    const bf::Ghosts ghosts{trial % 4, 2, 1};
    check_exchange(Array<double>("cells", mesh, ghosts));
    check_exchange(
        Array<double>("faces", mesh.staggered({trial & 1, trial >> 1 & 1, trial >> 2 & 1}), ghosts));
  }
}

TEST(ExchangeGhosts, StaysWithinALevel) {
  const bf::Mesh<1> mesh({{bf::Axis(4)}}, {{{{0}, {4}}}, {{{2}, {4}}, 1}, {{{4}, {6}}, 1}});
  const bf::MeshArray<int, 1, Kokkos::HostSpace> array("array", mesh, bf::Ghosts{1});
  bf::for_each(Host(), mesh, [&](int block, int i) { array(block, i) = 10 * block + i + 1; });
  bf::exchange_ghosts(array);
  EXPECT_THAT((std::array{array(1, -1), array(1, 2), array(2, -1), array(2, 2)}), ElementsAre(0, 21, 12, 0));
}

/// However the domain is cut, the ghosts get what those of a single block do.
template <class Condition>
void check_walls(const Condition& condition, const bf::Coordinates<3>& staggered) {
  std::mt19937_64 random(2);
  const auto grid = unit_grid({3, 5, 7}, {false, true, false});
  const auto fill = [&](const bf::Mesh<3>& mesh) {
    Array<double> array("array", mesh.staggered(staggered), bf::Ghosts{2});
    check_exchange(array);
    bf::fill_ghosts(Device(), array, condition);
    Device().fence();
    return array;
  };
  const auto whole = fill(bf::Mesh<3>::split(grid, {9, 9, 9}));
  const auto parts = fill({grid, cut_up({.end = {3, 5, 7}}, 0, 25, random)});
  for (const Spot& spot : spots_of(parts.mesh(), {2, 2, 2})) {
    ASSERT_NE(parts(spot.local), -1);
    ASSERT_EQ(parts(spot.local), whole(0, spot.global[0], spot.global[1], spot.global[2]));
  }
}

TEST(FillGhosts, OnAMeshTheSplitMakesNoDifference) {
  check_walls(bf::Constant{0.5}, {});
  for (const bf::Coordinates<3> staggered : {bf::Coordinates<3>{}, {0, 1, 1}}) {
    check_walls(bf::ZeroGradient{}, staggered);
    check_walls(bf::Reflecting{}, staggered);
  }
}

TEST(FillGhosts, FacesReflectAboutTheOneOnTheWall) {
  const auto mesh = bf::Mesh<1>::split({{bf::Axis(3)}}, {3}).on_faces(0);
  const bf::MeshArray<int, 1, Kokkos::HostSpace> array("array", mesh, bf::Ghosts{2});
  for (int i = 0; i < 4; ++i) array(0, i) = i + 1;
  const auto values = [&] { return std::vector(&array(0, -2), &array(0, 5) + 1); };
  bf::fill_ghosts(array, bf::Reflecting{.odd = true});
  EXPECT_THAT(values(), ElementsAre(-3, -2, 1, 2, 3, 4, -3, -2));
  bf::fill_ghosts(array, bf::Side{0, true}, bf::ZeroGradient{});
  bf::fill_ghosts(array, bf::Side{0, false}, [&](int block, int i) { return array(block, 2) * i; });
  EXPECT_THAT(values(), ElementsAre(-6, -3, 1, 2, 3, 4, 4, 4));
}

TEST(ExchangeGhosts, IsOneLaunchThatNeitherAllocatesNorFences) {
  const Array<double> array("array", bf::Mesh<3>::split(unit_grid({8, 8, 8}), {2, 2, 2}), bf::Ghosts{1});
  const Device device;
  bf::exchange_ghosts(device, array);
  const Events events = watch([&] { bf::exchange_ghosts(device, array); });
  EXPECT_THAT(events.launches, ElementsAre("blockfold::exchange_ghosts"));
  EXPECT_EQ(events.allocations.size() + events.instance_fences.size() + events.global_fences.size(), 0);
}

/// Rank 0 of two. The other agrees with it in everything, and sends it sevens.
struct SendsSevens final : bf::detail::Transport {
  int rank() const override { return 0; }
  int size() const override { return 2; }
  int communicator() const override { return 0; }
  void run(bf::detail::Rounds& rounds, bool /*met*/) const override {
    while (rounds.next()) {
    }
  }
  void start(bf::detail::Rounds& rounds, const bf::detail::Round& /*first*/) const override {
    run(rounds, true);
  }
  bool test(const bf::detail::Rounds& /*rounds*/) const override { return true; }

  std::vector<std::int64_t> gather_all(std::span<const std::int64_t> numbers,
                                       std::vector<int>& counts) const override {
    counts.assign(2, static_cast<int>(numbers.size()));
    std::vector<std::int64_t> both(2 * numbers.size());
    std::ranges::copy(numbers, std::ranges::copy(numbers, both.begin()).out);
    return both;
  }

  void exchange(std::span<const Message> /*sends*/, std::span<const Message> receives,
                bf::detail::Signature /*signature*/) const override {
    for (const Message& message : receives) std::ranges::fill(message.bytes, std::byte{7});
  }
};

// On a device the exchange returns before it has unpacked its messages, and `wait` begins by writing states
// to scratch from the host.
TEST(ExchangeGhosts, ItsMessagesSurviveTheEndOfAStartedCall) {
  const auto mesh = bf::Mesh<1>::split({{bf::Axis(8)}}, {4}, bf::Ranks(std::make_shared<SendsSevens>()));
  const Array<int, 1> array("array", mesh, bf::Ghosts{1});
  const Kokkos::View<double*> zeros("zeros", 4);
  auto request = bf::start_reduce(zeros, bf::keep_axes(0), bf::Sum{});
  bf::exchange_ghosts(Device(), array);
  EXPECT_EQ(request.wait()(3), 0);
  Device().fence();
  EXPECT_EQ(array(0, 4), 0x07070707);
}

TEST(ExchangeGhosts, OneBlockMayHaveThousandsOfNeighbours) {
  constexpr int side = 40;
  Blocks blocks{{{.end = {1, side, side}}}};
  for (int j = 0; j < side; ++j) {
    for (int i = 0; i < side; ++i) blocks.push_back({{{1, j, i}, {2, j + 1, i + 1}}});
  }
  const bf::Mesh<3> mesh(unit_grid({2, side, side}, {true, true, false}), blocks);
  check_exchange(Array<double>("nodes", mesh.on_nodes(), bf::Ghosts{1}));
}

TEST(FillGhosts, Misuse) {
  const Array<bool> flags("flags", bf::Mesh<3>::split(unit_grid({2, 2, 2}, {true}), {2, 2, 2}),
                          bf::Ghosts{1});
  EXPECT_EQ(error_of([&] { bf::fill_ghosts(flags, bf::Side{3}, bf::ZeroGradient{}); }),
            "blockfold::fill_ghosts: \"flags\" has no axis 3");
  EXPECT_THAT(error_of([&] { bf::fill_ghosts(flags, bf::Side{0}, bf::ZeroGradient{}); }),
              HasSubstr("is periodic on axis 0"));
  EXPECT_THAT(error_of([&] { bf::fill_ghosts(flags, bf::Reflecting{.odd = true}); }),
              HasSubstr("no negative"));
  const bf::Mesh<1> half({{bf::Axis(4)}}, {{{{0}, {2}}}, {{{2}, {4}}}}, bf::OwnBlocks{0, 1});
  EXPECT_THAT(error_of([&] { bf::exchange_ghosts(Array<int, 1>("half", half, bf::Ghosts{1})); }),
              HasSubstr("another process has block 1"));
}

}  // namespace
}  // namespace test
