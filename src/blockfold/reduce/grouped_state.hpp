#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <blockfold/detail/call/group_states.hpp>
#include <blockfold/detail/call/pending.hpp>
#include <blockfold/reduce/call_options.hpp>
#include <blockfold/reduce/request.hpp>

namespace blockfold {

/// A grouped reduction that has not been finished: a state for each output, on the host. Copies are
/// independent. A default-constructed one holds nothing, and becomes the first that is merged into it.
template <class Reducers, int Rank, bool Counted>
class GroupedState {
  using States = detail::GroupStates<Reducers, Counted>;

 public:
  /// Makes a state that holds nothing, to merge others into.
  GroupedState() = default;

  /// Is for `reduce_state`, which computes the `states`.
  explicit GroupedState(States states) : states_(std::move(states)) {
    states_->signature.sign(states_->position.hash);
    for (int axis = 0; axis < Rank; ++axis) states_->signature.sign(states_->shape.extents[axis]);
  }

  /// Adds the cells of the state `later`, which count as coming after this one's. It throws unless both have
  /// the same grouping and reducers. If either reduction failed, the first error is kept for `finish`.
  void merge(GroupedState later) {
    if (!states_) {
      states_ = std::move(later.states_);
    } else if (later.states_) {
      detail::Failure& failure = states_->failure;
      failure.merge(later.states_->failure);
      if (failure) return;
      if (later.states_->signature != states_->signature) {
        detail::fail("GroupedState::merge",
                     "the two states differ in their groupings, in the indices that those keep, or in their "
                     "reducers; make both with the same call, and with the same Edges");
      }
      failure.attempt(detail::Failure::unknown_rank,
                      [&] { states_->table.merge(std::move(later.states_->table)); });
    }
  }

  /// Returns the tables that `reduce` would return for all the cells that have been merged. It throws if the
  /// reduction of any of them failed. The state is unchanged, and can go on accumulating.
  auto finish() const {
    check_holds();
    states_->failure.throw_if_any();
    states_->check(label(), false);
    return tables(*states_);
  }

  /// Returns the tables for the states of all the `ranks` together. It is collective, and leaves this state
  /// unchanged.
  auto finish(const Ranks& ranks) const { return cross<false>(ranks, {})(); }

  /// Returns the tables for the states of all the `ranks` in a `std::optional`, which is empty except on
  /// `root`. It is collective.
  auto finish(const Ranks& ranks, Root root) const { return cross<true>(ranks, {nullptr, root.rank})(); }

  /// Starts `finish(ranks)`, and returns a `Request` for its result. This state may change meanwhile.
  [[nodiscard]] auto start_finish(const Ranks& ranks) const {
    return detail::make_request([&](detail::Stages* stages) { return cross<false>(ranks, {stages, {}}); });
  }

  /// Starts `finish(ranks, root)`, and returns a `Request` for its result.
  [[nodiscard]] auto start_finish(const Ranks& ranks, Root root) const {
    return detail::make_request(
        [&](detail::Stages* stages) { return cross<true>(ranks, {stages, root.rank}); });
  }

 private:
  static std::string label() { return "blockfold::finish"; }

  void check_holds() const {
    if (!states_)
      detail::fail("GroupedState::finish",
                   "nothing has been merged into this state; if there are no cells, merge the reduce_state "
                   "of an empty field");
  }

  template <std::size_t... I>
  static auto target_for(std::index_sequence<I...> /*parts*/) {
    return detail::TableTarget<false, Rank,
                               detail::ResultOf<detail::PartOf<Reducers, I>, detail::NoDomain>...>{};
  }

  static auto tables(const States& states) {
    auto target = target_for(std::make_index_sequence<Reducers::places::size() - (Counted ? 1 : 0)>{});
    states.finish(label(), Kokkos::DefaultHostExecutionSpace(), nullptr, target);
    return target.results();
  }

  template <bool Rooted>
  auto cross(const Ranks& ranks, const detail::Delivery& delivery) const {
    States own;
    detail::Failure failure;
    failure.attempt(detail::owner_in(ranks), [&] {
      check_holds();
      own = *states_;
      delivery.sign(own.signature, ranks);
    });
    own.failure.merge(failure);
    using Crossing = detail::CrossingGroups<States>;
    return detail::pending<Rooted>(detail::send_groups(label(), ranks, delivery, std::move(own), true),
                                   [](const Crossing& all) { return tables(all.states); });
  }

  std::optional<States> states_;
};

}  // namespace blockfold
