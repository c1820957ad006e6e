#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>

#include <blockfold/detail/call/finish.hpp>
#include <blockfold/detail/call/grouped.hpp>
#include <blockfold/detail/call/partial.hpp>
#include <blockfold/reduce/grouped_state.hpp>

namespace blockfold {

/// A reduction that has not been finished. It is trivially copyable, and holds no pointer, so its bytes may
/// be sent to another process of the same program. A default-constructed one holds nothing, and
/// becomes the first that is merged into it.
template <class Reducers>
class State {
 public:
  /// Makes a state that holds nothing, to merge others into or to receive bytes into.
  State() = default;
  /// Is for `reduce_state`, which computes `partial`.
  explicit State(const detail::Partial<Reducers>& partial) : partial_(partial), holds_(true) {}

  /// Adds the cells of the state `later`, which count as coming after this one's. It throws if their reducers
  /// have different parameters. If either reduction failed, the first error is kept for `finish`.
  void merge(const State& later) {
    if (!holds_) {
      // Reducers need not be assignable.
      if (this != &later) std::construct_at(this, later);
    } else if (later.holds_) {
      if (later.partial_.parameters() != partial_.parameters())
        detail::fail("State::merge", "the two states come from reducers with different parameters");
      const auto data = later.partial_.data;
      partial_.merge(partial_.data, data);
    }
  }

  /// Returns what `reduce` would return for all the cells that have been merged. It throws if the reduction
  /// of any of them failed.
  auto finish() const {
    if (!holds_) detail::fail("State::finish", "nothing has been merged into this state");
    partial_.data.failure.throw_if_any();
    detail::check_not_empty(partial_.reducers, partial_.data.state,
                            [] { return std::string("the state has no cell that is not masked"); });
    detail::check_finite({}, partial_.reducers, partial_.data.state, detail::NoDomain{});
    return detail::finish_all({}, Kokkos::DefaultHostExecutionSpace(), partial_.reducers, partial_.data.state,
                              detail::NoDomain{});
  }

  /// Refuses ranks, which only a `GroupedState` takes.
  template <class... More>
  auto finish(const Ranks& /*ranks*/, const More&... /*more*/) const {
    static_assert(sizeof(std::tuple<More*...>) == 0,
                  "blockfold::State::finish: only a state with a grouping takes ranks; gather the ranks' "
                  "states and merge them, or call reduce(ranks, field, reducers...)");
    return finish();
  }

 private:
  detail::Partial<Reducers> partial_{};
  bool holds_ = false;
};

namespace detail {

struct ReduceStateCall {
  static constexpr const char* name = "reduce_state";

  template <class Instance, bool Across, class Source, class... Reducers>
  static auto run(const CallOptions<Instance, Across>& options, const Source& source,
                  const Reducers&... reducers) {
    if constexpr (check_reduction<Instance, Made<Source>, Reducers...>()) {
      const auto partial = reduce_here(options, ranks_of_call(options, source), true, source, reducers...);
      using Fusion = decltype(partial.reducers);
      static_assert(std::is_trivially_copyable_v<Fusion> && std::is_default_constructible_v<Fusion> &&
                        !any_leaf<HasStateOrAddress, Fusion>(),
                    "blockfold::reduce_state: the reducers must be plain data, so neither Kokkos's own nor a "
                    "predicate that has state");
      return State<Fusion>(partial);
    } else {
      return 0;
    }
  }

  template <class Instance, bool Across, class Source, Grouping G, class... Reducers>
  static auto run([[maybe_unused]] const CallOptions<Instance, Across>& options,
                  [[maybe_unused]] const Source& source, [[maybe_unused]] const G& grouping,
                  [[maybe_unused]] const Reducers&... reducers) {
    if constexpr (check_grouped<Instance, Across, Made<Source>, G, Reducers...>()) {
      using Call = GroupedCall<Instance, Across, Source, G, Reducers...>;
      using Merging = Portable<typename Call::Fusion, typename Call::Domain>;
      static_assert(!any_leaf<HasState, Merging>(),
                    "blockfold::reduce_state: a predicate must be stateless, so it cannot capture anything");
      return GroupedState<Merging, Call::rank, ChoosesEmpty<G>>(
          Call::own_states(options, source, grouping, reducers...));
    } else {
      return 0;
    }
  }
};

}  // namespace detail

/// Reduces this process's cells as `reduce` does, but stops before the result is computed, so that more cells
/// can be merged in. It never communicates, even on a mesh that has ranks.
///
/// @param field     A Kokkos View, a block, a mesh array, or what `field`, `map`, `where` or `weighted`
///                  returns.
/// @param reducers  One or more reducers. They cannot be quantiles or Kokkos's own, or capture anything.
/// @return A `State`, whose `finish()` gives what `reduce` would have returned.
template <class Field, class... Reducers>
  requires(!detail::CallOption<Field>)
auto reduce_state(const Field& field, const Reducers&... reducers) {
  return detail::make_call<detail::ReduceStateCall>(field, reducers...);
}

/// Reduces each group of this process's cells, but stops before the results are computed. Use it to add up a
/// histogram over many steps. It never communicates.
///
/// @param field     A Kokkos View, a block, a mesh array, or what `field`, `map`, `where` or `weighted`
///                  returns.
/// @param grouping  Says which cells share a result, such as `keep_axes(0)` or `bins(keys, edges)`.
/// @param reducers  One or more reducers. They cannot be quantiles, or capture anything.
/// @return A `GroupedState`, whose `finish()` gives the tables that `reduce` would have returned.
template <class Field, detail::Grouping Grouping, class... Reducers>
  requires(!detail::CallOption<Field>)
auto reduce_state(const Field& field, const Grouping& grouping, const Reducers&... reducers) {
  return detail::make_call<detail::ReduceStateCall>(field, grouping, reducers...);
}

/// Makes a state with options: `reduce_state(options..., field, [grouping], reducers...)`.
///
/// @param option  The first option: a label, an execution space instance, a `Workspace` or `Ranks`. The call
///                still does not communicate. `Ranks` only says which rank owns a located cell, and makes
///                `per_block` number a mesh's blocks among those of all ranks.
/// @param rest    Any further options, then the field, an optional grouping, and one or more reducers.
/// @return A `State`, or a `GroupedState` if there is a grouping.
template <detail::CallOption Option, class... Rest>
auto reduce_state(Option&& option, Rest&&... rest) {
  return detail::make_call<detail::ReduceStateCall>(option, rest...);
}

}  // namespace blockfold
