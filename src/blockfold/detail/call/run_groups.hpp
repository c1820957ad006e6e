#pragma once

#include <string>

#include <blockfold/detail/domain/traversal_choice.hpp>
#include <blockfold/detail/host/grouped/pass.hpp>
#include <blockfold/detail/host/grouped/shared_pass.hpp>
#include <blockfold/detail/host/grouped/small_windows.hpp>
#include <blockfold/detail/partition/lattice.hpp>
#include <blockfold/detail/team/listed_cells.hpp>
#include <blockfold/detail/team/scatter.hpp>

namespace blockfold::detail {

template <Traversal Order, class Engine, class F, class Fusion, class Partition, class Sink>
void run_arranged(const std::string& label, const Engine& engine, Arenas& arenas, const F& field,
                  const Fusion& fused, const Partition& partition, const Sink& sink) {
  if constexpr (ExecutionSpace<Engine>) {
    if constexpr (host::MayHaveSmallWindows<F, Fusion, Partition>) {
      using Pass = host::SmallWindowPass<Order, F, Fusion, Sink>;
      if (Pass::suits(field, partition)) return Pass(field, fused, partition, sink).run(label, engine);
    }
    if constexpr (host::MayShareTable<F, Fusion, Partition>) {
      using Pass = host::SharedPass<Order, F, Fusion, Partition, Sink>;
      if (Pass::suits(field, partition, threads_of(engine)))
        return Pass(field, fused, partition, sink).run(label, engine, arenas);
    }
    host::GroupedPass<Order, F, Fusion, Partition, Sink>(field, fused, partition, sink, threads_of(engine))
        .run(label, engine, arenas);
  } else if constexpr (Partition::scatters) {
    team::scatter<Order>(label, engine, arenas, field, fused, partition, sink);
  } else {
    team::gather_cells<Order>(label, engine, arenas, field, fused, partition, sink);
  }
}

/// A partition of which each engine takes its own form.
template <class Partition>
concept OnMeshGrid = requires { typename Partition::keyed_type; };

/// Calls `sink(fused, output, state, domain)` once for each output of a partition, in either engine. The team
/// engine only queues the work.
template <class Engine, class F, class Fusion, class Partition, class Sink>
void run_groups(const std::string& label, const Engine& engine, Arenas& arenas, const F& field,
                const Fusion& fused, const Partition& partition, const Sink& sink) {
  if (partition.outputs() == 0) return;
  with_traversal<Fusion::commutative && Partition::follows_memory>(field, [&]<Traversal Order>(
                                                                              TraversalTag<Order>) {
    if constexpr (is_lattice<Partition>) {
      run_arranged<Order>(label, engine, arenas, field, fused, partition.template arranged<Order>(),
                          sink.numbered(Order));
    } else if constexpr (OnMeshGrid<Partition> && ExecutionSpace<Engine>) {
      const typename Partition::keyed_type& keyed = partition;
      run_arranged<Order>(label, engine, arenas, field, fused, keyed, sink.numbered(Traversal::last_fastest));
    } else if constexpr (OnMeshGrid<Partition>) {
      const auto lists = partition.template box_lists<Order>(engine.execution, field.mesh());
      run_arranged<Order>(label, engine, arenas, field, fused, lists, sink.numbered(lists.numbering(Order)));
    } else {
      run_arranged<Order>(label, engine, arenas, field, fused, partition,
                          sink.numbered(Traversal::last_fastest));
    }
  });
}

}  // namespace blockfold::detail
