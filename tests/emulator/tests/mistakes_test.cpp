#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <array>
#include <csignal>
#include <cstdint>
#include <vector>

#include "emulator/counters.hpp"

// Kokkos programs on the emulator: deliberate mistakes, which it must expose, and sound code, which it must
// pass.

namespace emulator {
namespace {

using Policy = Kokkos::TeamPolicy<>;
template <class T>
using Pinned = Kokkos::View<T*, Kokkos::SharedHostPinnedSpace>;

constexpr int threads = 256;

enum class Mistake : std::uint8_t { none, host_pointer, device_pointer, overrun, no_barrier, no_fence };

/// Reverses an array through the team's scratch.
struct Reverse {
  const double* from;
  double* to;
  bool has_barrier;

  KOKKOS_FUNCTION void operator()(const Policy::member_type& team) const {
    auto* const slots = static_cast<double*>(team.team_scratch(0).get_shmem(threads * sizeof(double)));
    slots[team.team_rank()] = from[team.team_rank()];
    if (has_barrier) team.team_barrier();
    to[team.team_rank()] = slots[threads - 1 - team.team_rank()];
  }
};

/// Returns 1, unless the mistake shows.
double run_with(Mistake mistake) {
  const std::vector<double> host(threads, 1);
  const Kokkos::View<double*> device("device", threads);
  Kokkos::deep_copy(device, 1);
  const Pinned<double> reversed("reversed", threads);
  const double* from = mistake == Mistake::host_pointer ? host.data() : device.data();
  if (mistake == Mistake::overrun) ++from;
  Kokkos::parallel_for(Policy(1, threads).set_scratch_size(0, Kokkos::PerTeam(threads * sizeof(double))),
                       Reverse{from, reversed.data(), mistake != Mistake::no_barrier});
  if (mistake != Mistake::no_fence) Kokkos::fence();
  return mistake == Mistake::device_pointer ? *device.data() : reversed(0);
}

class Mistakes : public testing::Test {
 protected:
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(Mistakes, WithNoneTheProgramIsRight) { EXPECT_EQ(run_with(Mistake::none), 1); }

TEST_F(Mistakes, AKernelFollowsAHostPointer) {
  EXPECT_DEATH(run_with(Mistake::host_pointer), "memory of the host that the device cannot reach.*Reverse");
}

TEST_F(Mistakes, TheHostFollowsADevicePointer) {
  EXPECT_EXIT(run_with(Mistake::device_pointer), testing::KilledBySignal(SIGSEGV), "");
}

TEST_F(Mistakes, AKernelReadsPastAView) {
  EXPECT_DEATH(run_with(Mistake::overrun), "thread 255 touches 8 bytes .* outside every allocation");
}

TEST_F(Mistakes, ABarrierIsMissing) { EXPECT_DEATH(run_with(Mistake::no_barrier), "race in shared memory"); }

TEST_F(Mistakes, AFenceIsMissing) { EXPECT_EQ(run_with(Mistake::no_fence), 0); }

/// Every thread of a team applies each kind of atomic to scratch, and to global memory.
template <class T>
struct Atomics {
  static constexpr int kinds = 5;
  Pinned<T> global;
  Pinned<T> copy_of_scratch;

  KOKKOS_FUNCTION static void update(T* slots, T value) {
    Kokkos::atomic_add(&slots[0], value);
    Kokkos::atomic_min(&slots[1], -value);
    Kokkos::atomic_max(&slots[2], value);
    Kokkos::atomic_exchange(&slots[3], T{7});
    for (T seen = slots[4], expected = ~seen; seen != expected;) {
      expected = seen;
      seen = Kokkos::atomic_compare_exchange(&slots[4], expected, expected + 2);
    }
  }

  KOKKOS_FUNCTION void operator()(const Policy::member_type& team) const {
    auto* const slots = static_cast<T*>(team.team_scratch(0).get_shmem(kinds * sizeof(T)));
    const int rank = team.team_rank();
    if (rank < kinds) slots[rank] = 0;
    team.team_barrier();
    update(slots, rank);
    update(global.data(), rank);
    team.team_barrier();
    if (rank < kinds) copy_of_scratch(rank) = slots[rank];
  }
};

template <class T>
void expect_right_atomics() {
  const Atomics<T> kernel{Pinned<T>("global", 5), Pinned<T>("scratch", 5)};
  Kokkos::parallel_for(Policy(1, 100).set_scratch_size(0, Kokkos::PerTeam(64)), kernel);
  Kokkos::fence();
  for (const Pinned<T>& slots : std::array{kernel.global, kernel.copy_of_scratch}) {
    EXPECT_EQ(std::vector(slots.data(), slots.data() + 5), (std::vector<T>{4950, -99, 99, 7, 200}));
  }
}

TEST(SoundCode, AtomicsAreNoRace) {
  expect_right_atomics<std::int32_t>();
  expect_right_atomics<std::int64_t>();
}

/// A thread's vector lanes pass values through scratch and shuffles. Each thread has a row of another length.
struct VectorLanes {
  static constexpr int most = 40;
  Pinned<int> totals;

  KOKKOS_FUNCTION void operator()(const Policy::member_type& team) const {
    const int length = team.team_rank() + 1;
    int* const row = static_cast<int*>(team.thread_scratch(0).get_shmem(most * sizeof(int)));
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, length), [&](int i) { row[i] = i; });
    int last = 0;
    Kokkos::single(Kokkos::PerThread(team), [&](int& value) { value = row[length - 1]; }, last);
    int total = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, length), [&](int i, int& sum) { sum += row[length - 1 - i] + last; },
        total);
    Kokkos::single(Kokkos::PerThread(team), [&] { totals(team.team_rank()) = total; });
  }
};

TEST(SoundCode, VectorLanesCooperate) {
  for (const int lanes : {1, 4, 32}) {
    const VectorLanes kernel{Pinned<int>("totals", 21)};
    Kokkos::parallel_for(
        Policy(1, 21, lanes).set_scratch_size(0, Kokkos::PerThread(VectorLanes::most * sizeof(int))), kernel);
    Kokkos::fence();
    for (int n = 0; n < 21; ++n) EXPECT_EQ(kernel.totals(n), 3 * n * (n + 1) / 2) << lanes << " lanes";
  }
}

struct AddIndex {
  KOKKOS_FUNCTION void operator()(int i, std::int64_t& sum) const { sum += i; }
};

TEST(SoundCode, KokkosReducesOnAStreamOfItsOwnAndIsCounted) {
  const auto instances = Kokkos::Experimental::partition_space(Kokkos::DefaultExecutionSpace(), 1, 1);
  Kokkos::fence();
  take_counters();
  std::int64_t sum = 0;
  Kokkos::parallel_reduce(Kokkos::RangePolicy<>(instances[1], 0, 100'000), AddIndex{}, sum);
  EXPECT_EQ(sum, 4'999'950'000);
  const Counters counters = take_counters();
  EXPECT_EQ(counters.launches, 1);
  EXPECT_GT(counters.instructions, 100'000);
  EXPECT_EQ(take_counters().instructions, 0);
}

}  // namespace
}  // namespace emulator
