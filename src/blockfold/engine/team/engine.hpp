#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include <blockfold/engine/team/kernel.hpp>
#include <blockfold/engine/teams.hpp>
#include <blockfold/engine/traversal_choice.hpp>
#include <blockfold/engine/workspace.hpp>

namespace blockfold::detail::team {

/// The largest team that the library chooses itself, and the smallest that it shrinks one to for wide states.
inline constexpr int usual_team_size = 256;
inline constexpr int least_team_size = 64;

/// States beyond these sizes a team go to slower scratch, and make the team smaller.
inline constexpr std::size_t fast_scratch_bytes = 24 << 10;
inline constexpr std::size_t slow_scratch_bytes = 256 << 10;

template <class Execution, class Kernel>
void launch(const std::string& label, const Teams<Execution>& on, Arenas& arenas, Kernel kernel) {
  // Without the hint, a large kernel may go through constant memory, where it waits for the one before.
  using Policy = Kokkos::TeamPolicy<Execution, Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
  const auto at_most = [](int limit, int otherwise) { return limit > 0 ? limit : otherwise; };

  int team_size = at_most(on.limits.team_size, runs_on_host<Execution> ? 1 : usual_team_size);
  const auto shrink_to_fit = [&](std::size_t bytes, int least) {
    while (team_size > least && Kernel::scratch_bytes(team_size) > bytes) team_size /= 2;
    return Kernel::scratch_bytes(team_size) <= bytes;
  };
  if (!shrink_to_fit(fast_scratch_bytes, least_team_size)) {
    kernel.scratch_level = 1;
    shrink_to_fit(slow_scratch_bytes, 1);
  }
  const auto policy = [&](int teams, int size) {
    return Policy(on.execution, teams, size)
        .set_scratch_size(kernel.scratch_level, Kokkos::PerTeam(Kernel::scratch_bytes(team_size)));
  };
  team_size = std::min(team_size, policy(1, 1).team_size_max(kernel, Kokkos::ParallelForTag()));

  // A persistent grid: as many teams as are resident at once, unless there is too little work for them.
  const int resident = at_most(on.limits.teams, std::max(on.execution.concurrency() / team_size, 1));
  const auto teams = static_cast<int>(std::clamp<std::int64_t>(
      divide_up(kernel.cells, std::int64_t{team_size} * Kernel::batch), 1, resident));

  auto& arena = arenas.scratch<Execution>();
  kernel.team_states =
      arena.template reserve<typename Kernel::State>(on.execution, on.limits.teams > 0 ? teams : resident);
  kernel.finished_teams = arena.counter();
  Kokkos::parallel_for(label, policy(teams, team_size), kernel);
}

/// The team engine. It queues one kernel, which ends by calling `sink(reducer, state, domain)`.
template <class Execution, class F, class Reducer, class Sink>
void reduce(const std::string& label, const Teams<Execution>& on, Arenas& arenas, const F& field,
            const Reducer& reducer, const Sink& sink) {
  with_traversal<Reducer::commutative>(field, [&]<Traversal Order>(TraversalTag<Order>) {
    launch(label, on, arenas,
           Kernel<Execution, Order, F, Reducer, Sink>{field, reducer, sink, domain_of(field).size()});
  });
}

}  // namespace blockfold::detail::team
