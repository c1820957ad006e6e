#include <gmock/gmock.h>

#include <thread>

#include "support/engines.hpp"
#include "support/tools.hpp"

namespace test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

using Cube = bf::Block<double, 3, Shared>;

Cube cube(int side) {
  Cube block("cube", {side, side, side}, bf::Ghosts{2});
  block.fill(1);
  return block;
}

template <class... Arguments>
void five(Arguments&&... arguments) {
  bf::reduce(std::forward<Arguments>(arguments)..., bf::Sum{}, bf::NormL1{}, bf::NormL2{}, bf::ArgMin{},
             bf::ArgMax{});
}

TEST(Manners, TheWatchSeesFencesAndAllocations) {
  const Events events = watch([] {
    const Kokkos::View<int*, Shared> view("probe", 1);
    Kokkos::fence("everything");
    Host().fence("one");
  });
  EXPECT_THAT(events.allocations, ElementsAre("probe"));
  EXPECT_THAT(events.global_fences, testing::Contains("everything"));
  EXPECT_THAT(events.instance_fences, testing::Contains("one"));
}

TEST(Manners, ARepeatedCallIsOneLaunchAndAllocatesNothing) {
  const Cube block = cube(20);
  for_each_engine([&](const auto& engine) {
    five(engine, block);
    const Events events = watch([&] { five(engine, block); });
    EXPECT_THAT(events.launches, ElementsAre("blockfold::reduce"));
    EXPECT_THAT(events.allocations, IsEmpty());
    EXPECT_THAT(events.global_fences, IsEmpty());
    EXPECT_LE(events.instance_fences.size(), 1);
    EXPECT_THAT(events.instance_fences, Each(StartsWith("blockfold::")));
    EXPECT_THAT(watch([&] { five("mass", engine, block); }).launches, ElementsAre("mass"));
  });
}

TEST(Manners, ScratchDoesNotGrowWithTheField) {
  const Cube small = cube(4);
  const Cube large = cube(100);
  for_each_engine([&](const auto& engine) {
    five(engine, small);
    bf::Workspace workspace;
    const Events first = watch([&] { five(std::string("first"), engine, workspace, small); });
    EXPECT_THAT(first.allocations, testing::AllOf(testing::Not(IsEmpty()), Each("blockfold::workspace")));
    EXPECT_THAT(first.global_fences, IsEmpty());
    bf::Workspace moved = std::move(workspace);
    EXPECT_THAT(watch([&] { five(engine, moved, large); }).allocations, IsEmpty());
  });
}

TEST(Manners, AResultSentToAViewFencesNothing) {
  const Cube block = cube(20);
  block(3, 4, 5) = 2;
  const Kokkos::View<double, Shared> sum("sum");
  const Kokkos::View<bf::Located<double, 3>, Shared> peak("peak");
  for_each_engine([&](const auto& engine) {
    const auto call = [&] { bf::reduce_into(engine, std::tie(sum, peak), block, bf::Sum{}, bf::ArgMax{}); };
    call();
    Kokkos::fence();
    sum() = 0;
    peak() = {};
    const Events events = watch(call);
    EXPECT_THAT(events.launches, ElementsAre("blockfold::reduce_into"));
    EXPECT_THAT(events.instance_fences, IsEmpty());
    EXPECT_THAT(events.global_fences, IsEmpty());
    EXPECT_THAT(events.allocations, IsEmpty());
    Kokkos::fence();
    EXPECT_EQ(sum(), 8001);
    EXPECT_EQ(to_string(peak().index), "(3, 4, 5)");

    bf::reduce_into(engine, sum, cube(0), bf::Sum{});
    Kokkos::fence();
    EXPECT_EQ(sum(), 0);
  });
}

TEST(Manners, AnOutputMustHaveMemory) {
  EXPECT_EQ(error_of([] { bf::reduce_into(Host(), Kokkos::View<double, Shared>(), cube(1), bf::Sum{}); }),
            "blockfold::reduce_into: the View for result 0 has no memory");
}

TEST(Manners, TeamLimitsCannotBeNegative) {
  EXPECT_EQ(error_of([] { bf::Teams(Host(), {.team_size = -1}); }),
            "blockfold::Teams: the limits cannot be negative, but team_size is -1 and teams is 0");
}

TEST(Manners, CallsOnDifferentInstancesRunAtTheSameTime) {
  const auto instances = Kokkos::Experimental::partition_space(Host(), 1, 1);
  const Cube blocks[] = {cube(17), cube(18)};
  int wrong[2] = {};
  const auto work = [&](int which) {
    for (int call = 0; call < 500; ++call) {
      const auto cells = static_cast<double>(blocks[which].size());
      if (bf::reduce(instances[which], blocks[which], bf::Sum{}) != cells) ++wrong[which];
    }
  };
  std::thread other(work, 1);
  work(0);
  other.join();
  EXPECT_THAT(wrong, Each(0));
}

}  // namespace
}  // namespace test
