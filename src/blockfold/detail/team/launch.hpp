#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <string>
#include <type_traits>

#include <blockfold/core/teams.hpp>
#include <blockfold/detail/support/launch.hpp>

namespace blockfold::detail::team {

/// The size of a team on a device, and the least that it shrinks to so that wide states fit in fast scratch.
inline constexpr int usual_team_size = 256;
inline constexpr int least_team_size = 64;

/// How much scratch of each level a team may take. A team that needs more is made smaller, or moves from the
/// fast level to the slow one.
inline constexpr std::size_t fast_scratch_bytes = 24 << 10;
inline constexpr std::size_t slow_scratch_bytes = 256 << 10;

/// The size of a kernel's teams, and how many of them fill the device. Their registers may allow fewer at
/// once.
struct Grid {
  int team_size;
  int resident;
};

#ifdef KOKKOS_ENABLE_CUDA
/// With relocatable code the linker refuses a kernel whose bounds allow fewer registers than a function that
/// it calls has taken, so the bounds there allow them all.
#ifdef KOKKOS_ENABLE_CUDA_RELOCATABLE_DEVICE_CODE
inline constexpr bool may_limit_registers = false;
#else
inline constexpr bool may_limit_registers = true;
#endif

/// A kernel that, with its policy, passes the 4 KiB of a launch's arguments goes through global memory, and
/// Kokkos 4 cannot compile that with bounds. A whole team fits a multiprocessor's registers without them.
template <class Kernel>
using BoundsOf = std::conditional_t<
    (sizeof(Kernel) > 3584), Kokkos::LaunchBounds<>,
    Kokkos::LaunchBounds<usual_team_size, may_limit_registers ? Kernel::least_resident : 1>>;
#else
template <class Kernel>
using BoundsOf = Kokkos::LaunchBounds<usual_team_size, Kernel::least_resident>;
#endif

template <class Execution, class Kernel>
auto policy_for(const Execution& execution, const Kernel& kernel, int teams, int team_size,
                int scratch_team_size) {
  using Policy = Kokkos::TeamPolicy<Execution, NoWaiting, BoundsOf<Kernel>>;
  return Policy(execution, teams, team_size)
      .set_scratch_size(kernel.scratch_level, Kokkos::PerTeam(kernel.scratch_bytes(scratch_team_size)));
}

/// The size of a team, at most `wanted`, and also sets the kernel's level of scratch. `largest(size)` is the
/// backend's limit on a team that has the scratch of one of `size`. That is not positive if the scratch of
/// `least_resident` teams is more than a multiprocessor has, which on a small GPU is 64 KiB.
template <class Kernel, class Largest>
int fit_team(Kernel& kernel, int wanted, const Largest& largest,
             std::size_t fast_bytes = fast_scratch_bytes) {
  int size = wanted;
  const auto shrink_to_fit = [&](std::size_t bytes, int least) {
    for (;; size /= 2) {
      const int limit = kernel.scratch_bytes(size) <= bytes ? largest(size) : 0;
      if (limit > 0 || size <= least) return limit;
    }
  };
  int limit = shrink_to_fit(fast_bytes, least_team_size);
  if (limit <= 0) {
    kernel.scratch_level = 1;
    limit = shrink_to_fit(slow_scratch_bytes, 1);
  }
  if (limit <= 0) limit = largest(size);
  if (limit <= 0) {
    fail("Teams", "the device cannot run even one thread of this reduction, which needs " +
                      std::to_string(kernel.scratch_bytes(size)) + " bytes of scratch");
  }
  return std::min(size, limit);
}

/// Also sets the kernel's level of scratch, which is the fast one if it needs at most `fast_bytes`. `usual`
/// is its best size of team on a device.
template <class Execution, class Kernel>
Grid fit_grid(const Teams<Execution>& on, Kernel& kernel, int usual = usual_team_size,
              std::size_t fast_bytes = fast_scratch_bytes) {
  if (in_parallel_region<Execution>())
    fail("Teams", "the team engine cannot run inside a parallel region; pass the instance itself");
  const auto at_most = [](int limit, int otherwise) { return limit > 0 ? limit : otherwise; };
  const int wanted = at_most(on.limits.team_size, runs_on_host<Execution> ? 1 : usual);
  const auto largest = [&](int size) {
    return policy_for(on.execution, kernel, 1, 1, size).team_size_max(kernel, Kokkos::ParallelForTag());
  };
  const int team_size = fit_team(kernel, std::min(wanted, usual_team_size), largest, fast_bytes);
  // A team that has shrunk has as much state as a whole one, so there are no more of them.
  const int threads = runs_on_host<Execution> ? team_size : std::max(team_size, usual);
  return {team_size, at_most(on.limits.teams, std::max(on.execution.concurrency() / threads, 1))};
}

template <class Execution, class Kernel>
void launch(const std::string& label, const Execution& execution, const Kernel& kernel, int teams,
            int team_size) {
  Kokkos::parallel_for(label, policy_for(execution, kernel, teams, team_size, team_size), kernel);
}

}  // namespace blockfold::detail::team
