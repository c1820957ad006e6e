#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <string>

#include <blockfold/detail/partition/box_lists.hpp>
#include <blockfold/detail/partition/spans.hpp>
#include <blockfold/detail/support/contraction.hpp>
#include <blockfold/detail/team/box_fold.hpp>
#include <blockfold/detail/team/gather.hpp>

namespace blockfold::detail::team {

/// The source of a gather, for a partition that can list each output's cells.
template <bool OnHost, Traversal Order, class F, class Partition>
struct ListedCells {
  using Domain = typename F::domain_type;
  /// Finishing an exact total takes many registers.
  template <class Fusion>
  static constexpr bool light = is_light<F, Fusion> && !ThreadFold<Fusion>::spills;

  F field;
  Partition partition;
  /// For `BoxLists`, the fewest workers that share a box.
  int least_crew = 1;

  KOKKOS_FUNCTION const Domain& domain() const { return domain_of(field); }

  template <class Fusion, class Part, class State>
  KOKKOS_FUNCTION void fold(const Fusion& fused, Part& part, State& shared, std::int64_t output, int worker,
                            int workers) const {
    BoxFold<OnHost, Order, false, F, Fusion> cells{field, fused, part, shared,
                                                   Turns::interleaved(worker, workers)};
    if constexpr (Fusion::commutative && is_box_lists<Partition>) {
      partition.template deal<OnHost, Order>(output, worker, workers, least_crew,
                                             [&](BoxOf<Domain> box, int lane, int lanes) {
                                               cells.turns = Turns::interleaved(lane, lanes);
                                               take(cells, box, 0, box.size());
                                             });
    } else {
      if constexpr (!Fusion::commutative)
        cells.turns = Turns::ordered(count_cells<OnHost, Order>(partition, domain(), output, output + 1),
                                     worker, workers);
      std::int64_t before = 0;
      partition.template spans<OnHost, Order>(domain(), output, output + 1,
                                              [&](BoxOf<Domain> box, std::int64_t place, std::int64_t count) {
                                                take(cells, box, before - place, before + count);
                                                before += count;
                                              });
    }
  }

 private:
  /// GCC does not flatten through a lambda that is defined in a function with this mark, so it goes inside.
  template <class CellFold>
  BLOCKFOLD_NO_CONTRACTION KOKKOS_FUNCTION static void take(CellFold& cells, const BoxOf<Domain>& box,
                                                            std::int64_t first, std::int64_t end) {
    cells.take(box, first, end);
  }
};

template <Traversal Order, class Execution, class F, class Fusion, class Partition, class Sink>
void gather_cells(const std::string& label, const Teams<Execution>& on, Arenas& arenas, const F& field,
                  const Fusion& fused, const Partition& partition, const Sink& sink) {
  // A wide cell is as much work as several.
  constexpr int items_a_cell = sizeof(typename F::value_type) <= 16 ? 1 : 4;
  const std::int64_t items = partition.usual_cells(domain_of(field).size()) * items_a_cell;
  ListedCells<runs_on_host<Execution>, Order, F, Partition> cells{field, partition};
  // If the blocks' numbers are fastest in memory, the workers of one box do not coalesce anyway.
  if constexpr (is_box_lists<Partition> && Order != Traversal::first_fastest) {
    const std::int64_t crew =
        threads_for({1, partition.usual_overlap * items_a_cell, partition.runs_across()}, 1);
    cells.least_crew = static_cast<int>(std::min<std::int64_t>(crew, 1 << 30));
  }
  gather(label, on, arenas, fused, cells, {partition.outputs(), items, partition.runs_across()}, sink);
}

}  // namespace blockfold::detail::team
