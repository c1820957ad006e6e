#include <gmock/gmock.h>

#include <barrier>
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

TEST(Manners, TheWatchIgnoresWhatKokkosDoesForEveryLaunch) {
  const Events events = watch([] {
    Kokkos::Tools::allocateData(Kokkos::Tools::make_space_handle("Cuda"), "TeamScratchMemory", nullptr, 0);
    Host().fence("Kokkos::SYCLInternal::USMObject fence to wait for last event to finish");
  });
  EXPECT_THAT(events.allocations, IsEmpty());
  EXPECT_THAT(events.instance_fences, IsEmpty());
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
#ifdef KOKKOS_ENABLE_OPENMP
  // Unless OpenMP's nesting is on, partition_space gives the same instance twice.
  const std::vector<Host> instances{Host(1), Host(1)};
#else
  const auto instances = Kokkos::Experimental::partition_space(Host(), 1, 1);
#endif
  const auto overlap = [&](const auto& engine_on) {
    // Kokkos may wait for every instance while it first sizes a team's scratch.
    for (const Host& host : instances) bf::reduce(engine_on(host), cube(1), bf::Sum{});
    // Each call stops at its middle cell until the other has reached its own.
    std::barrier both_inside(2);
    const auto work = [&](int which) {
      const auto cells = bf::field(bf::Box<1>{.end = 5000}, [&](int i) {
        if (i == 2500) both_inside.arrive_and_wait();
        return which + 1.0;
      });
      EXPECT_EQ(bf::reduce(engine_on(instances[which]), cells, bf::Sum{}), 5000 * (which + 1));
    };
    const std::jthread other(work, 1);
    work(0);
  };
  overlap([](const Host& host) { return host; });
  overlap([](const Host& host) { return bf::Teams(host); });
}

/// Stands for an instance whose kernels may outlast the call.
struct Stream {
  int id;

  bool operator==(const Stream&) const = default;
};

TEST(Lease, ScratchInUseByAQueuedKernelStaysWithItsInstance) {
  using Lease = bf::detail::Lease<Stream>;
  const auto* const first = &Lease({1}, nullptr).arenas();
  EXPECT_NE(&Lease({2}, nullptr).arenas(), first);
  {
    Lease again({1}, nullptr);
    EXPECT_EQ(&again.arenas(), first);
    EXPECT_NE(&Lease({1}, nullptr).arenas(), first);
    again.settle();
  }
  EXPECT_EQ(&Lease({3}, nullptr).arenas(), first);
}

}  // namespace
}  // namespace test
