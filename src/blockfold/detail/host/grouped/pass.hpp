#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>
#include <string>

#include <blockfold/core/workspace.hpp>
#include <blockfold/detail/host/grouped/panels.hpp>
#include <blockfold/detail/host/grouped/sweep.hpp>
#include <blockfold/detail/host/schedule.hpp>

namespace blockfold::detail::host {

/// One pass over a field for a partition that has outputs. The panels' cells are laid end to end, and each
/// worker takes an equal share of them. It finishes a panel that is all its own, and leaves its states for
/// any other.
template <Traversal Order, class F, class Fusion, class Partition, class Sink>
class GroupedPass {
  using States = PanelStates<Fusion>;
  using State = typename States::RestState;
  using Cells = BoxOf<typename F::domain_type>;
  using OwnSweep = Sweep<Order, F, Fusion, Partition>;

  /// So many cells into a panel.
  struct Boundary {
    std::int64_t panel = 0;
    std::int64_t place = 0;
  };

  struct alignas(128) alignas(State) alignas(typename OwnSweep::Room) Worker {
    typename OwnSweep::Room room;
    Boundary begin;
    Boundary end;
    /// For a panel that another worker began, and for the others.
    States continued;
    States own;
  };

 public:
  GroupedPass(const F& field, const Fusion& fused, const Partition& partition, const Sink& sink, int threads)
      : field_(&field),
        fused_(&fused),
        partition_(&partition),
        sink_(&sink),
        rest_(States::Parts::rest(fused)),
        panels_(partition.shape(), capacity(partition, threads)),
        pitch_(divide_up(panels_.most_outputs() + 1, line_states) * line_states),
        copies_(Partition::scatters && Fusion::commutative && pitch_ * States::output_bytes(1) <= 4096 ? 4
                                                                                                       : 1) {}

  template <class Execution>
  void run(const std::string& label, const Execution& execution, Arenas& arenas) {
    const std::int64_t outputs = partition_->outputs();
    const std::int64_t cells = cells_of(0, outputs);
    // A worker that scatters must have more cells than states to merge.
    const std::int64_t least_share =
        Partition::scatters ? std::max<std::int64_t>(outputs, max_tile_cells) : max_tile_cells;
    count_ = static_cast<int>(std::clamp<std::int64_t>(cells / least_share, 1, threads_of(execution)));
    const auto table_bytes = std::int64_t{States::rest_bytes} * pitch_ * tables() * count_;
    workers_ = arenas.host.reserve<Worker>(execution, count_ + divide_up(table_bytes, sizeof(Worker)));
    PlaneLender lender(arenas.growing);
    source_ = lender.source();
    share_out(cells);
    on_workers(label, execution, count_, [this](int worker) { work(worker); });

    constexpr std::int64_t few_merges = 1 << 15;
    if (Partition::scatters && outputs * count_ > few_merges) {
      on_workers(label, execution, count_, [this](int slice) { join(slice); });
    } else {
      for (int slice = 0; slice < count_; ++slice) join(slice);
    }
  }

 private:
  /// So many states are a whole number of cache lines.
  static constexpr std::int64_t line_states = 64 / std::gcd(64, sizeof(State));
  static constexpr std::int64_t to_the_end = std::numeric_limits<std::int64_t>::max();

  /// States that are visited again and again may fill much of the L2 cache, which makes for long reads.
  static std::int64_t capacity(const Partition& partition, [[maybe_unused]] int threads) {
    if constexpr (Partition::scatters) {
      return partition.outputs();
    } else {
      const std::size_t bytes = partition.runs_across() ? 128 << 10 : 16 << 10;
      std::int64_t most = bytes / States::output_bytes(2);
      // With a narrow panel a tile has several rows, whose digits are summed before they are stored. The
      // panel then stays in the cache even if the values spread over every plane.
      if constexpr (States::Parts::tables > 0) most = std::min<std::int64_t>(most, max_tile_cells / 4);
      // Threads that have panels of their own need not merge them.
      const std::int64_t share =
          std::max<std::int64_t>(divide_up(partition.outputs(), threads), max_tile_cells);
      return std::max<std::int64_t>(std::min(most / packet_cells, divide_up(share, packet_cells)), 4) *
             packet_cells;
    }
  }

  std::int64_t cells_of(std::int64_t first, std::int64_t end) const {
    return count_cells<true, Order>(*partition_, domain_of(*field_), first, end);
  }

  int tables() const { return panels_.count() > 1 ? 2 : copies_; }

  /// With only one panel, a worker uses only one of its two `States`.
  State* table(int worker, bool continued) const {
    const int index = worker * tables() + (continued || panels_.count() == 1 ? 0 : 1);
    return States::Parts::has_rest ? reinterpret_cast<State*>(workers_ + count_) + index * pitch_ : nullptr;
  }

  void share_out(std::int64_t cells) {
    Boundary at;
    std::int64_t before = 0;
    std::int64_t size = count_ > 1 ? cells_of(0, panels_.first(1)) : 0;
    // A boundary moves this far to spare a panel from being shared.
    const std::int64_t slack = cells / count_ / 32;
    for (int worker = 0; worker < count_; ++worker) {
      workers_[worker].begin = at;
      if (worker + 1 == count_) {
        at = {panels_.count(), 0};
      } else {
        const std::int64_t wanted = share_begin(cells, count_, worker + 1);
        while (before + size <= wanted + slack) {
          before += size;
          ++at.panel;
          size = cells_of(panels_.first(at.panel), panels_.first(at.panel + 1));
        }
        at.place = wanted - before <= slack ? 0 : (wanted - before) / packet_cells * packet_cells;
      }
      workers_[worker].end = at;
    }
  }

  void work(int index) const {
    Worker& worker = workers_[index];
    new (&worker.continued) States(table(index, true), pitch_, copies_, source_);
    new (&worker.own) States(table(index, false), pitch_, copies_, source_);
    const std::int64_t beyond = worker.end.panel + (worker.end.place > 0 ? 1 : 0);
    for (std::int64_t panel = worker.begin.panel; panel < beyond; ++panel) {
      const std::int64_t from = panel == worker.begin.panel ? worker.begin.place : 0;
      const std::int64_t to = panel == worker.end.panel ? worker.end.place : to_the_end;
      const std::int64_t first = panels_.first(panel);
      const std::int64_t end = panels_.first(panel + 1);
      States& states = from > 0 ? worker.continued : worker.own;
      states.clear(rest_, Partition::scatters ? copies_ * pitch_ : end - first);

      OwnSweep sweep{*field_, *fused_, rest_, *partition_, worker.room, states};
      std::int64_t before = 0;
      partition_->template spans<true, Order>(
          domain_of(*field_), first, end, [&](const Cells& box, std::int64_t place, std::int64_t count) {
            const std::int64_t skipped = std::max<std::int64_t>(from - before, 0);
            const std::int64_t taken = std::min(count, to - before) - skipped;
            if (taken > 0)
              sweep.run(box, {place + skipped, before + skipped, first, end, copies_ > 1 ? pitch_ : 0},
                        taken);
            before += count;
          });
      states.close();
      for (int copy = 1; copy < copies_; ++copy) merge(states, states, copy * pitch_, 0, end - first);
      if (from == 0 && to == to_the_end)
        states.deliver(*fused_, *sink_, domain_of(*field_), first, 0, end - first, {});
    }
  }

  /// Finishes one slice of the outputs of each panel that was shared.
  void join(int slice) const {
    for (int head = 0; head < count_; ++head) {
      const Boundary& begin = workers_[head].begin;
      const Boundary& end = workers_[head].end;
      if (end.place == 0 || (begin.panel == end.panel && begin.place > 0)) continue;
      const std::int64_t first = panels_.first(end.panel);
      const std::int64_t outputs = panels_.first(end.panel + 1) - first;
      const std::int64_t from = share_begin(outputs, count_, slice);
      const std::int64_t to = share_begin(outputs, count_, slice + 1);
      const States& states = workers_[head].own;
      typename States::Later later{&workers_[head + 1].continued, sizeof(Worker)};
      for (int next = head + 1; next < count_ && workers_[next].begin.panel == end.panel;
           ++next, ++later.count)
        merge(states, workers_[next].continued, 0, from, to);
      states.deliver(*fused_, *sink_, domain_of(*field_), first, from, to, later);
    }
  }

  /// The states of the rest, which in `later` are `offset` further on. Exact totals are added as they are
  /// delivered.
  void merge([[maybe_unused]] const States& panel, [[maybe_unused]] const States& later,
             [[maybe_unused]] std::ptrdiff_t offset, [[maybe_unused]] std::int64_t from,
             [[maybe_unused]] std::int64_t to) const {
    if constexpr (States::Parts::has_rest) {
      State* const states = panel.states;
      const State* const more = later.states + offset;
      for (std::int64_t index = from; index < to; ++index) rest_.merge(states[index], more[index]);
    }
  }

  const F* field_;
  const Fusion* fused_;
  const Partition* partition_;
  const Sink* sink_;
  typename States::Rest rest_;
  Panels panels_;
  std::ptrdiff_t pitch_;
  int copies_;
  int count_ = 0;
  Worker* workers_ = nullptr;
  PlaneSource source_{};
};

}  // namespace blockfold::detail::host
