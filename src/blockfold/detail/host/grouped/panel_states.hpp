#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

#include <blockfold/detail/host/grouped/exact/rounding.hpp>
#include <blockfold/detail/host/grouped/exact/shortened.hpp>
#include <blockfold/detail/host/grouped/exact/split.hpp>
#include <blockfold/detail/support/growing_arena.hpp>

namespace blockfold::detail::host {

/// Lends an arena to all the digit tables of one pass.
class PlaneLender {
 public:
  explicit PlaneLender(GrowingArena& arena) : arena_(&arena) { arena.rewind(); }

  PlaneSource source() {
    return {this, [](void* owner, std::size_t bytes) {
              auto& lender = *static_cast<PlaneLender*>(owner);
              const std::scoped_lock lock(lender.mutex_);
              return lender.arena_->take(bytes);
            }};
  }

 private:
  GrowingArena* arena_;
  std::mutex mutex_;
};

/// A sink that finishes the states. Those with exact totals that are to be kept go to a `TableSink` instead.
template <class Sink>
concept Finishing = requires(const Sink& sink) { sink.results; };

/// What is known of a panel's outputs: a table for each exact total, and a state for each output of the rest.
template <class Fusion>
struct PanelStates {
  using Parts = Split<Fusion>;
  using Rest = RestOf<Fusion>;
  using RestState = typename Rest::state_type;

  static constexpr std::size_t rest_bytes = Parts::has_rest ? sizeof(RestState) : 0;

  /// For one output, if each total takes so many planes.
  static constexpr std::size_t output_bytes(std::size_t planes) {
    return rest_bytes + Parts::tables * planes * 2 * sizeof(std::uint64_t);
  }

  /// Other threads' states for the same panel, which are `stride` bytes apart.
  struct Later {
    const PanelStates* first = nullptr;
    std::size_t stride = 0;
    int count = 0;

    const PanelStates& operator[](int index) const {
      return *reinterpret_cast<const PanelStates*>(reinterpret_cast<const std::byte*>(first) +
                                                   index * stride);
    }
  };

  RestState* states;
  std::array<DigitTable, Parts::tables> totals;

  PanelStates(RestState* room, std::int64_t outputs, int copies, const PlaneSource& source) : states(room) {
    for (DigitTable& table : totals) table = DigitTable(outputs, copies, source);
  }

  /// Starts again, with so many states of the rest.
  void clear([[maybe_unused]] const Rest& rest, [[maybe_unused]] std::int64_t count) {
    if constexpr (Parts::has_rest) std::uninitialized_fill_n(states, count, rest.identity());
    for (DigitTable& table : totals) table.clear();
  }

  /// After the last cell.
  void close() {
    for (DigitTable& table : totals) table.close();
  }

  /// Gives the sink a state for each output from `from` up to `to`, of a panel that begins at `first`.
  /// The totals of the `later` states are added to these.
  template <class Sink, class Domain>
  [[gnu::noinline]] void deliver(const Fusion& fused, const Sink& sink, const Domain& domain,
                                 std::int64_t first, std::int64_t from, std::int64_t to,
                                 [[maybe_unused]] const Later& later) const {
    using State = typename Fusion::state_type;
    if constexpr (Parts::tables == 0) {
      const State* const whole = states + from;
      sink.take_all(fused, first + from, to - from, domain,
                    [&](std::int64_t index) -> const State& { return whole[index]; });
    } else if constexpr (may_shorten<Fusion>() && Finishing<Sink>) {
      const auto finisher = shortened(fused);
      constexpr int batch = 64;
      LeadingBits leading[Parts::tables][batch];
      for (; from < to; from += batch) {
        const auto count = static_cast<int>(std::min<std::int64_t>(batch, to - from));
        for (int table = 0; table < Parts::tables; ++table) {
          round_totals({&totals[table], later.count > 0 ? &later[0].totals[table] : nullptr, later.stride,
                        later.count},
                       from, count, leading[table]);
        }
        sink.finish_all(finisher, first + from, count, domain, [&](std::int64_t index) {
          typename decltype(finisher)::state_type state;
          Parts::for_each_total(state,
                                [&](int table, ShortTotal& total) { total = {leading[table][index]}; });
          if constexpr (Parts::has_rest) Parts::restore(states[from + index], state);
          return state;
        });
      }
    } else {
      constexpr auto batch =
          static_cast<int>(std::clamp<std::size_t>(batch_bytes / sizeof(State), 1, DigitBatch::most_outputs));
      alignas(64) alignas(State) std::byte room[batch * sizeof(State)];
      auto* const whole = reinterpret_cast<State*>(room);
      // Every batch writes the same digits, so the others stay zero.
      std::fill_n(room, std::min<std::int64_t>(batch, to - from) * sizeof(State), std::byte{0});
      for (; from < to; from += batch) {
        const auto count = static_cast<int>(std::min<std::int64_t>(batch, to - from));
        Parts::for_each_total(*whole, [&]<int Degree>(int table, LongAccumulator<Degree>& total) {
          DigitBatch digits(from, count);
          digits.add(totals[table]);
          for (int other = 0; other < later.count; ++other) digits.add(later[other].totals[table]);
          const DigitBatch::Target target{total.digits, &total.special, &total.load, sizeof(State),
                                          LongAccumulator<Degree>::lowest};
          digits.write(target);
        });
        if constexpr (Parts::has_rest) {
          for (int index = 0; index < count; ++index) Parts::restore(states[from + index], whole[index]);
        }
        sink.take_all(fused, first + from, count, domain,
                      [&](std::int64_t index) -> const State& { return whole[index]; });
      }
    }
  }

 private:
  static constexpr std::size_t batch_bytes = std::size_t{32} << 10U;
};

}  // namespace blockfold::detail::host
