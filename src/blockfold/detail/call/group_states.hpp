#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <blockfold/detail/call/finish.hpp>
#include <blockfold/detail/call/lease.hpp>
#include <blockfold/detail/grouping/targets.hpp>
#include <blockfold/detail/partition/sink.hpp>
#include <blockfold/detail/ranks/collective.hpp>
#include <blockfold/detail/reducer/portable.hpp>
#include <blockfold/detail/support/launch.hpp>

// A grouped call's states on the host, where they are merged and checked before they are finished.

namespace blockfold::detail {

template <class State, bool Counted, class Target, class Places, class... Results>
auto sink_for(Target& target, const Slots<Places, Destination<Results>...>& results, Empty empty) {
  return GroupSink<State, Counted, Results...>{
      results, empty == Empty::keep && !Target::keeps ? Empty::zero : empty, {}, target.overflow_flag()};
}

/// Gives a sink the states of the outputs from `first` on.
template <class Merging, class Sink>
struct FinishStates {
  Merging merging;
  Sink sink;
  const typename Merging::state_type* states;
  std::int64_t first;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    sink(merging, first + index, states[index], NoDomain{});
  }
};

/// If `Counted`, the last part of the reducer counts the cells, for the choice of what an empty output gets.
template <class Merging, bool Counted, class Shape = host::Shape>
struct GroupStates {
  using State = typename Merging::state_type;

  /// The table refers to them. After a failure there may be neither.
  std::shared_ptr<const Merging> reducers;
  StateTable table;
  Shape shape{};
  /// What the shape may refer to.
  std::shared_ptr<const void> mesh;
  Empty empty = Empty::result;
  bool requires_finite = false;
  Failure failure;
  /// Of the grouping and the reducers, and of where the outputs lie in this rank's field.
  Signature signature;
  Signature position;
  /// Whether the ranks have compared their signatures.
  bool compared = false;

  /// Throws if `require_finite` has found a cell, or if `must_fit` and an integer does not.
  void check(const std::string& label, bool must_fit) const {
    if (!requires_finite && !must_fit) return;
    FirstFlaw first;
    bool fits = true;
    State state = reducers->identity();
    for (std::size_t row = 0; row < table.rows(); ++row) {
      table.get(row, 1, &state);
      first.search(*reducers, state, NoDomain{});
      fits = fits && !overflows(*reducers, state);
    }
    first.throw_if_any(label);
    if (must_fit && !fits) fail_to_fit(label);
  }

  /// Writes the results on the instance, and fences it. Only a batch of the states is whole at a time.
  template <class Execution, class Target>
  void finish(const std::string& label, const Execution& execution, Workspace* workspace,
              Target& target) const {
    Lease<Execution> lease(execution, workspace);
    const auto sink = sink_for<State, Counted>(target, target.open(execution, lease.arenas(), shape), empty)
                          .numbered(Traversal::last_fastest);
    const std::size_t batch = std::min((std::size_t{1} << 20U) / sizeof(State) + 1, table.rows());
    auto* const states = lease.arenas().shared.template reserve<State>(execution, batch);
    std::size_t first = 0;
    do {
      const std::size_t count = std::min(batch, table.rows() - first);
      table.get(first, count, states);
      parallel_range(label, execution, static_cast<std::int64_t>(count),
                     FinishStates<Merging, std::remove_const_t<decltype(sink)>>{
                         *reducers, sink, states, static_cast<std::int64_t>(first)});
      fence(execution, label);
      first += count;
    } while (first < table.rows());
    lease.settle();
    target.close(label, execution, lease);
  }
};

/// Such states, as they merge with those of the other ranks.
template <class States>
struct CrossingGroups {
  std::string label;
  Ranks ranks;
  Delivery delivery;
  States states;
  std::optional<Collective> collective;

  CrossingGroups(const std::string& name, const Ranks& all, const Delivery& how)
      : label(name), ranks(all), delivery(how) {}

  /// `must_fit` says that an integer which does not fit is an error.
  void send(States own, bool must_fit) {
    states = std::move(own);
    collective.emplace(transport_of(ranks),
                       Contribution{.table = &states.table,
                                    .compares_first = !states.compared,
                                    .met = states.compared,
                                    .failure = states.failure,
                                    .signature = states.signature,
                                    .check_on_root = [this, must_fit] { states.check(label, must_fit); }},
                       delivery);
  }

  bool receives() const { return delivery.reaches(ranks); }

  void check() const {
    collective->check();
    // Each rank finds any overflow as it finishes.
    if (!delivery.root) states.check(label, false);
  }
};

template <class States>
auto send_groups(const std::string& label, const Ranks& ranks, const Delivery& delivery, States own,
                 bool must_fit) {
  auto all = std::make_shared<CrossingGroups<States>>(label, ranks, delivery);
  all->send(std::move(own), must_fit);
  return all;
}

}  // namespace blockfold::detail
