#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <string>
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
  State() = default;
  explicit State(const detail::Partial<Reducers>& partial) : partial_(partial), holds_(true) {}

  /// Adds the cells of another state, which come after this one's. The first error of either is kept.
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

  /// What `reduce` would return for all the cells. Throws if the reduction of any of them failed.
  auto finish() const {
    if (!holds_) detail::fail("State::finish", "nothing has been merged into this state");
    partial_.data.failure.throw_if_any();
    detail::check_not_empty(partial_.reducers, partial_.data.state,
                            [] { return std::string("the state has no cell that is not masked"); });
    detail::check_finite({}, partial_.reducers, partial_.data.state, detail::NoDomain{});
    return detail::finish_all({}, Kokkos::DefaultHostExecutionSpace(), partial_.reducers, partial_.data.state,
                              detail::NoDomain{});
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

/// `reduce_state([label], [instance], [workspace], [ranks], field, [grouping], reducers...)` is `reduce` of
/// this process's cells, stopped short of the result. It returns a `State`, or with a grouping a
/// `GroupedState`. It never communicates: `ranks` says who owns a located cell, and makes `per_block` use the
/// global numbers of a mesh's blocks.
template <class... Arguments>
auto reduce_state(Arguments&&... arguments) {
  return detail::make_call<detail::ReduceStateCall>(arguments...);
}

}  // namespace blockfold
