#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>

#include <blockfold/core/workspace.hpp>
#include <blockfold/detail/team/delivery.hpp>
#include <blockfold/detail/team/lanes.hpp>
#include <blockfold/detail/team/launch.hpp>

// For outputs whose items, be they cells or parts, can be listed. A source of them has:
//
//   light<Fusion>                                        whether folding them takes few registers
//   domain()
//   fold(fused, part, shared, output, worker, workers)   one worker's share of an output's items

namespace blockfold::detail::team {

/// What a gather has to do.
struct Workload {
  std::int64_t outputs;
  /// Of a usual output.
  std::int64_t items;
  /// Whether neighbouring threads should take neighbouring outputs, because their items are neighbours too.
  bool across;
  /// Whether teams may share an output, for which they take the arena.
  bool divisible = true;
};

/// A team takes a panel of outputs at a time, and gives each some lanes. If the panels are few, several teams
/// share one, and the last of them to finish merges their records.
template <class Execution, class Fusion, class Source, class Sink>
struct GatherKernel {
  using Member = typename Kokkos::TeamPolicy<Execution>::member_type;
  using Fold = ThreadFold<Fusion>;
  using State = typename Fold::State;
  using Part = typename Fold::Part;
  static constexpr unsigned least_resident = Source::template light<Fusion> ? 2 : 1;

  Fusion fused;
  Source source;
  Sink sink;
  Workload work;
  /// How many threads an output should have.
  std::int64_t wanted;
  /// The outputs of this launch.
  std::int64_t begin = 0;
  std::int64_t end = 0;
  int scratch_level = 0;
  int lanes = 1;
  int shares = 1;
  typename Fold::Record* records = nullptr;
  unsigned* finished_teams = nullptr;

  int lanes_for(int team_size) const {
    constexpr std::int64_t coalesced = 32;
    const std::int64_t most = work.across ? team_size / std::min(work.outputs, coalesced) : team_size;
    return static_cast<int>(std::max<std::int64_t>(std::min(wanted, most), 1));
  }

  std::size_t scratch_bytes(int team_size) const {
    const int width = team_size / lanes_for(team_size);
    return scratch_for<Part>(team_size) +
           scratch_for<State>(width * spill_copies<Fusion>(lanes_for(team_size), width));
  }

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int thread = team.team_rank();
    const int width = team.team_size() / lanes;
    const int copies = spill_copies<Fusion>(lanes, width);
    const bool idle = thread >= width * lanes;
    const int slot = idle ? 0 : work.across ? thread % width : thread / lanes;
    const int own_lane = idle ? -1 : work.across ? thread / width : thread % lanes;
    const auto& scratch = team.team_scratch(scratch_level);
    Lane<Fusion> lane{own_lane, lanes, copies, take_scratch<Part>(scratch, team.team_size()) + slot * lanes,
                      take_scratch<State>(scratch, width * copies) + slot * copies};

    // Teams that share a panel have only that one.
    const int panel = team.league_rank() / shares;
    const int share = team.league_rank() % shares;
    const std::int64_t step = std::int64_t{team.league_size() / shares} * width;
    for (std::int64_t first = begin + std::int64_t{panel} * width; first < end; first += step) {
      const std::int64_t output = first + slot;
      if (output >= end) lane.lane = -1;
      State& shared = lane.begin(team, fused);
      Part part = Fold::start(fused);
      if (lane.lane >= 0) source.fold(fused, part, shared, output, share * lanes + lane.lane, shares * lanes);
      Shares<Fusion> teams{share, shares, nullptr, nullptr};
      if (shares > 1)
        teams = {share, shares, records + (lane.lane < 0 ? 0 : output * shares), finished_teams + panel};
      if (lane.end(team, fused, part, teams)) sink(fused, output, lane.states[0], source.domain());
    }
  }
};

/// A thread gets `least_items` or more, which is one batch of loads. If the outputs still fill the device, it
/// gets `ample_items`, which repay the setting up and merging of an output.
inline constexpr std::int64_t least_items = 8;
inline constexpr std::int64_t ample_items = 64;

inline std::int64_t threads_for(const Workload& work, std::int64_t device_threads) {
  // Four neighbouring doubles are the least that a device fetches.
  const std::int64_t least = std::max<std::int64_t>(divide_up(work.items, ample_items), work.across ? 1 : 4);
  const std::int64_t threads =
      std::min(std::max(least, device_threads / work.outputs), divide_up(work.items, least_items));
  // With a power of two, no thread of a team is idle.
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(threads)));
}

/// Queues a kernel for each of the sink's batches, which calls `sink(fused, output, state, domain)` for each
/// output. There must be at least one output.
template <class Execution, class Fusion, class Source, class Sink>
void gather(const std::string& label, const Teams<Execution>& on, Arenas& arenas, const Fusion& fused,
            const Source& source, const Workload& work, const Sink& sink) {
  const std::int64_t device_threads = on.limits.teams > 0
                                          ? std::int64_t{on.limits.teams} * std::max(on.limits.team_size, 1)
                                          : on.execution.concurrency();
  GatherKernel<Execution, Fusion, Source, decltype(in_kernel(sink))> kernel{
      fused, source, in_kernel(sink), work, threads_for(work, device_threads)};
  const Grid grid = fit_grid(on, kernel);
  kernel.lanes = kernel.lanes_for(grid.team_size);
  const int width = grid.team_size / kernel.lanes;
  const std::int64_t panels = divide_up(work.outputs, width);

  auto& arena = arenas.scratch<Execution>();
  if (work.divisible && panels <= arena.counter_count) {
    // The limit keeps a batch's steps within 32 bits.
    constexpr std::int64_t most_shares = 1 << 16;
    kernel.shares = static_cast<int>(std::clamp<std::int64_t>(
        std::min(grid.resident / panels, work.items / (least_items * kernel.lanes)), 1, most_shares));
  }
  if (kernel.shares > 1) {
    kernel.records = arena.template reserve<typename ThreadFold<Fusion>::Record>(
        on.execution, work.outputs * kernel.shares);
    kernel.finished_teams = arena.counters();
  }
  in_batches(sink, 0, work.outputs, [&](const auto& batch_sink, std::int64_t from, std::int64_t to) {
    kernel.sink = batch_sink;
    kernel.begin = from;
    kernel.end = to;
    const auto teams = std::min<std::int64_t>(divide_up(to - from, width) * kernel.shares, grid.resident);
    launch(label, on.execution, kernel, static_cast<int>(teams), grid.team_size);
  });
}

}  // namespace blockfold::detail::team
