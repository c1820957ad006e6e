#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <blockfold/detail/partition/spans.hpp>
#include <blockfold/detail/support/contraction.hpp>
#include <blockfold/detail/support/spaces.hpp>
#include <blockfold/detail/team/box_fold.hpp>
#include <blockfold/detail/team/tables.hpp>

namespace blockfold::detail::team {

/// The outputs that a pass over the cells is for.
struct Slab {
  int first;
  int outputs;
  /// Unless null, the pass does nothing if this is zero.
  const unsigned* wanted;
};

/// Each team takes one stretch of the cells, and its threads take turns along it.
template <class Execution, Traversal Order, class F, class Fusion, class Partition>
struct ScatterKernel {
  static_assert(Fusion::commutative);
  using Member = typename Kokkos::TeamPolicy<Execution>::member_type;
  using Fold = ThreadFold<Fusion>;
  using T = typename F::value_type;
  using Domain = typename F::domain_type;
  static constexpr bool may_be_compact =
      Fold::atomic && Fold::spills && F::rereadable && Partition::rereadable;
  static constexpr bool on_host = runs_on_host<Execution>;
  static constexpr unsigned least_resident = 1;
  /// The keys take registers too.
  static constexpr int batch =
      std::min(batch_of<on_host, T, Fusion>, sizeof(typename Partition::Values) <= sizeof(double) ? 8 : 4);
  using Batch = KeyedBatch<T, PositionIn<F>, batch>;

  F field;
  Fusion fused;
  Partition partition;
  /// How many copies of the table fit in fast scratch.
  int fitting;
  Slab slab;
  int scratch_level = 0;
  int copies = 0;
  int state_tables = 0;
  typename Fold::Part* parts = nullptr;
  typename Fold::State* states = nullptr;
  /// Unless null, the one table that takes the cells.
  typename Fold::Compact* compacts = nullptr;

  /// 0 if too few fit, so that the threads would mostly wait for their turns.
  int copies_for(int team_size) const {
    constexpr int most_turns = 32;
    const auto count = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(fitting, team_size))));
    return scratch_level == 0 && count * most_turns >= team_size ? count : 0;
  }

  /// Whether each team has a table of parts in global memory.
  KOKKOS_FUNCTION bool has_parts() const { return copies > 0 || !Fold::atomic; }

  std::size_t scratch_bytes(int team_size) const {
    return copies_for(team_size) > 0
               ? CopiedTable<Member, Fusion>::scratch_bytes(partition.count, copies_for(team_size))
               : SingleTable<Member, Fusion>::scratch_bytes(team_size);
  }

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    if constexpr (may_be_compact) {
      using Compact = typename Fold::Compact;
      if (compacts != nullptr)
        return sweep(team,
                     SingleTable<Member, Fusion, Compact>(team, fused, {slab.outputs, nullptr, compacts}, 0));
      if (slab.wanted != nullptr && *slab.wanted == 0) return;
    }
    const std::int64_t thread = std::int64_t{team.league_rank()} * team.team_size() + team.team_rank();
    const Outlets<Fusion> outlets{
        slab.outputs, parts + (has_parts() ? team.league_rank() * partition.outputs() : 0),
        states + (state_tables > 0 ? thread % state_tables * partition.outputs() : 0), slab.first};
    if (copies > 0) {
      sweep(team, CopiedTable<Member, Fusion>(team, fused, outlets, copies));
    } else {
      sweep(team, SingleTable<Member, Fusion>(team, fused, outlets, scratch_level));
    }
  }

 private:
  template <class Table>
  KOKKOS_FORCEINLINE_FUNCTION void sweep(const Member& team, Table table) const {
    const int threads = team.team_size();
    const Turns own =
        Turns::of<true>(domain_of(field).size(), team.league_size(), team.league_rank(), threads, 0);
    spans_between<on_host, Order>(
        domain_of(field), own.place, own.end, [&](BoxOf<Domain> box, std::int64_t place, std::int64_t count) {
          for (const std::int64_t end = place + count; place < end;) {
            const auto span = walkable(box, place, end - place);
            Walk walk(span.box, span.place + team.team_rank(), threads);
            for (std::int64_t left = span.count; left > 0; left -= batch * threads) {
              const auto places = static_cast<int>(Kokkos::min<std::int64_t>(left, batch * threads));
              take(table, walk, places - team.team_rank(), threads);
            }
            place += span.count;
          }
        });
    table.finish();
  }

  /// Takes one batch, which ends after `left` places if that is sooner.
  template <class Table, class Cells>
  BLOCKFOLD_NO_CONTRACTION KOKKOS_FUNCTION void take(Table& table, Cells& walk, int left, int step) const {
    table.add(left > (batch - 1) * step ? load<true>(walk, left, step) : load<false>(walk, left, step));
  }

  template <bool Full, class Cells>
  KOKKOS_FORCEINLINE_FUNCTION Batch load(Cells& walk, int left, int step) const {
    Batch cells{};
    typename Partition::Values keys[batch] = {};
    bool kept[batch] = {};
    for (int index = 0; index < batch; ++index, walk.advance()) {
      if (!Full && index * step >= left) continue;
      const auto cell = arrange<Order>(walk.cell());
      kept[index] = field.template load<on_host>(cell, cells.values[index]);
      kept[index] &= partition.template load<on_host>(cell, keys[index]);
      cells.positions[index] = position_in<Order, false>(field, cell, 0);
    }
    for (int index = 0; index < batch; ++index)
      cells.outputs[index] = kept[index] ? partition.output_of(keys[index]) : -1;
    return cells;
  }
};

}  // namespace blockfold::detail::team
