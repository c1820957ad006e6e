#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include <blockfold/core/workspace.hpp>
#include <blockfold/detail/domain/traversal_choice.hpp>
#include <blockfold/detail/team/kernel.hpp>
#include <blockfold/detail/team/launch.hpp>

namespace blockfold::detail::team {

/// The team engine. It queues one kernel, which ends by calling `sink(reducer, state, domain)`.
template <class Execution, class F, class Reducer, class Sink>
void reduce(const std::string& label, const Teams<Execution>& on, Arenas& arenas, const F& field,
            const Reducer& reducer, const Sink& sink) {
  with_traversal<Reducer::commutative>(field, [&]<Traversal Order>(TraversalTag<Order>) {
    Kernel<Execution, Order, F, Reducer, Sink> kernel{field, reducer, sink, domain_of(field).size()};
    const Grid grid = fit_grid(on, kernel);
    // A persistent grid: as many teams as fill the device, unless there is too little work for them.
    const auto teams = static_cast<int>(std::clamp<std::int64_t>(
        divide_up(kernel.cells, std::int64_t{grid.team_size} *
                                    batch_of<runs_on_host<Execution>, typename F::value_type, Reducer>),
        1, grid.resident));

    auto& arena = arenas.scratch<Execution>();
    kernel.records = arena.template reserve<typename ThreadFold<Reducer>::Record>(
        on.execution, on.limits.teams > 0 ? teams : grid.resident);
    kernel.finished_teams = arena.counters();
    launch(label, on.execution, kernel, teams, grid.team_size);
  });
}

}  // namespace blockfold::detail::team
