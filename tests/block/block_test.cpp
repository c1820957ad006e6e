#include "support/engines.hpp"

namespace test {
namespace {

bf::HostBlock<int, 2> numbered() {
  bf::HostBlock<int, 2> block("rho", {3, 4}, bf::Ghosts{1, 2});
  bf::for_each(block.with_ghosts(), [=](int j, int i) { block(j, i) = 10 * j + i; });
  return block;
}

TEST(Block, PutsTheInteriorAtZeroAndTheLastIndexFastest) {
  const auto block = numbered();
  EXPECT_EQ(block.label(), "rho");
  EXPECT_EQ(block.size(), 12);
  EXPECT_EQ(block.extent(1), 4);
  EXPECT_EQ(block.ghosts(1), 2);
  EXPECT_EQ(block.view().extent(0), 5);
  EXPECT_EQ(block.view().extent(1), 8);
  EXPECT_EQ(&block(-1, -2), block.view().data());
  EXPECT_EQ(&block(std::size_t{0}, 1L), &block(0, 0) + 1);
  EXPECT_EQ(block(bf::reduce(block, bf::ArgMax{}).index), 23);
}

TEST(Block, StartsAtZeroAndIsASharedHandle) {
  const bf::HostBlock<double, 6> block("six", {1, 2, 1, 2, 1, 2}, bf::Ghosts{1});
  EXPECT_EQ(bf::reduce(block.with_ghosts(), bf::NormLinf{}), 0);
  const auto handle = block;  // NOLINT(performance-unnecessary-copy-initialization)
  handle(0, 1, 0, 1, 0, 1) = 5;
  EXPECT_EQ(block(0, 1, 0, 1, 0, 1), 5);
}

TEST(Block, ByDefaultHasNoCells) {
  bf::HostBlock<double, 3> block;
  EXPECT_EQ(bf::reduce(block.to_device(), bf::Count{}), 0);
  block.resize({2, 2, 2});
  EXPECT_EQ(bf::reduce(block, bf::Count{}), 8);
}

TEST(Block, FillsOnlyItsBox) {
  const auto block = numbered();
  block.fill(7);
  EXPECT_EQ(bf::reduce(block, bf::Sum{}), 84);
  EXPECT_EQ(block(-1, 0), -10);
  block.sub({{2, 3}, {4, 5}}).fill(Host(), 0);
  EXPECT_EQ(bf::reduce(block, bf::Sum{}), 77);
  EXPECT_EQ(block(3, 4), 0);
}

TEST(Block, SubBoxesKeepTheirIndices) {
  const auto part = numbered().sub({{-1, 1}, {2, 3}});
  const auto [count, low] = bf::reduce(part, bf::Count{}, bf::ArgMin{});
  EXPECT_EQ(count, 6);
  EXPECT_EQ(low.value, -9);
  EXPECT_EQ(to_string(low.index), "(-1, 1)");
  EXPECT_EQ(error_of([&] { part.sub({{0, 0}, {5, 1}}); }),
            "blockfold::Block::sub: the box 5×1 reaches outside \"rho\", which is [-1, 4)×[-2, 6)");
}

TEST(Block, ResizeKeepsTheCommonInterior) {
  auto block = numbered();
  const auto old = block;
  block.resize({5, 2});
  EXPECT_EQ(block.label(), "rho");
  EXPECT_EQ(block.ghosts(1), 2);
  EXPECT_EQ(block(2, 1), 21);
  EXPECT_EQ(bf::reduce(block.with_ghosts(), bf::Sum{}), 63);
  EXPECT_EQ(old(2, 3), 23);

  EXPECT_THROW(block.resize({-1, 2}), bf::Error);
  EXPECT_EQ(block(2, 1), 21);
  EXPECT_EQ(error_of([&] { old.with_ghosts().resize({1, 1}); }),
            "blockfold::Block::resize: needs a whole block, but got the part [-1, 4)×[-2, 6) of \"rho\"");
}

TEST(Block, TransfersAlwaysCopy) {
  const auto host = numbered();
  const bf::DeviceBlock<int, 2> device = host.to_device();
  host(-1, -2) = 99;
  const auto back = device.to_host();
  EXPECT_EQ(back(-1, -2), -12);
  EXPECT_EQ(back.label(), "rho");
  EXPECT_NE(back.view().data(), device.view().data());

  device.copy_from(host);
  const auto queued = device.to_host(Device());
  Device().fence();
  EXPECT_EQ(queued(-1, -2), 99);
  EXPECT_EQ(bf::reduce(host.sub({{1, 1}, {2, 3}}).to_device(), bf::Sum{}), 23);
}

TEST(Block, CopyFromNeedsTheSameShape) {
  const auto block = numbered();
  EXPECT_EQ(
      error_of([&] { block.copy_from(bf::HostBlock<int, 2>("ref", {3, 4})); }),
      "blockfold::Block::copy_from: \"rho\" is 3×4 with ghosts (1, 2) but \"ref\" is 3×4 with ghosts (0, 0)");
  EXPECT_EQ(block(2, 3), 23);
}

struct Particle {
  float mass;
  char kind;
};

TEST(Block, HoldsAUsersStruct) {
  const bf::HostBlock<Particle, 1> block("particles", {40}, bf::Ghosts{1});
  block.fill({.mass = 2, .kind = 'e'});
  const auto copy = block.to_device().to_host();
  EXPECT_EQ(bf::reduce(copy, bf::Count{}), 40);
  EXPECT_EQ(bf::reduce(bf::map([](const Particle& particle) { return particle.mass; }, copy), bf::Sum{}), 80);
}

TEST(Block, RefusesImpossibleShapes) {
  using Cube = bf::HostBlock<double, 3>;
  EXPECT_EQ(
      error_of([] { Cube("rho", {8, -1, 8}); }),
      "blockfold::Block: \"rho\" cannot have sizes (8, -1, 8) and ghosts (0, 0, 0): none may be negative");
  EXPECT_THROW(Cube("rho", {8, 8, 8}, bf::Ghosts{0, -1, 0}), bf::Error);
  EXPECT_THROW(Cube("rho", {1, 1, 2147483647}, bf::Ghosts{1}), bf::Error);
  EXPECT_THROW(Cube("rho", {1 << 20, 1 << 20, 1 << 20}), bf::Error);
}

#if BLOCKFOLD_CHECK_BOUNDS
TEST(Block, ChecksBounds) {
  const auto block = numbered();
  EXPECT_EQ(error_of([&] { block(0, 6); }),
            "blockfold::Block: (0, 6) is outside \"rho\", which is [-1, 4)×[-2, 6)");
  EXPECT_THROW(block(-2, 0), bf::Error);
  EXPECT_THROW(block(1LL << 32, 0), bf::Error);
}
#endif

}  // namespace
}  // namespace test
