#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <string>

#include <blockfold/core/teams.hpp>
#include <blockfold/detail/support/launch.hpp>

namespace blockfold::detail::team {

/// The largest team on a device, and the smallest that it shrinks one to for wide states.
inline constexpr int usual_team_size = 256;
inline constexpr int least_team_size = 64;

/// States beyond these sizes a team go to slower scratch, and make the team smaller.
inline constexpr std::size_t fast_scratch_bytes = 24 << 10;
inline constexpr std::size_t slow_scratch_bytes = 256 << 10;

/// The size of a kernel's teams, and how many of them fill the device. Their registers may allow fewer at
/// once.
struct Grid {
  int team_size;
  int resident;
};

template <class Execution, class Kernel>
auto policy_for(const Execution& execution, const Kernel& kernel, int teams, int team_size,
                int scratch_team_size) {
  using Policy =
      Kokkos::TeamPolicy<Execution, NoWaiting, Kokkos::LaunchBounds<usual_team_size, Kernel::least_resident>>;
  return Policy(execution, teams, team_size)
      .set_scratch_size(kernel.scratch_level, Kokkos::PerTeam(kernel.scratch_bytes(scratch_team_size)));
}

/// The fast scratch of a kernel that keeps tables there. Several teams with so much still fit on a
/// multiprocessor.
template <class Execution>
std::size_t table_scratch_bytes() {
  return std::min(Kokkos::TeamPolicy<Execution>::scratch_size_max(0), 40 << 10);
}

/// Also sets the kernel's level of scratch, which is the fast one if it needs at most `fast_bytes`.
template <class Execution, class Kernel>
Grid fit_grid(const Teams<Execution>& on, Kernel& kernel, std::size_t fast_bytes = fast_scratch_bytes) {
  if (in_parallel_region<Execution>())
    fail("Teams", "the team engine cannot run inside a parallel region; pass the instance itself");
  const auto at_most = [](int limit, int otherwise) { return limit > 0 ? limit : otherwise; };
  int team_size = at_most(on.limits.team_size, runs_on_host<Execution> ? 1 : usual_team_size);
  team_size = std::min(team_size, usual_team_size);
  const auto shrink_to_fit = [&](std::size_t bytes, int least) {
    while (team_size > least && kernel.scratch_bytes(team_size) > bytes) team_size /= 2;
    return kernel.scratch_bytes(team_size) <= bytes;
  };
  if (!shrink_to_fit(fast_bytes, least_team_size)) {
    kernel.scratch_level = 1;
    shrink_to_fit(slow_scratch_bytes, 1);
  }
  team_size = std::min(
      team_size,
      policy_for(on.execution, kernel, 1, 1, team_size).team_size_max(kernel, Kokkos::ParallelForTag()));
  // A team that has shrunk has as much state as a whole one, so there are no more of them.
  const int threads = runs_on_host<Execution> ? team_size : usual_team_size;
  return {team_size, at_most(on.limits.teams, std::max(on.execution.concurrency() / threads, 1))};
}

template <class Execution, class Kernel>
void launch(const std::string& label, const Execution& execution, const Kernel& kernel, int teams,
            int team_size) {
  Kokkos::parallel_for(label, policy_for(execution, kernel, teams, team_size, team_size), kernel);
}

}  // namespace blockfold::detail::team
