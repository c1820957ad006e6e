#pragma once

#include <cstddef>
#include <string>
#include <tuple>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/reducer/fused.hpp>

// From a fused state on the host to the caller's results.

namespace blockfold::detail {

/// Whether a reducer has no result for an empty field.
template <class Reducer>
concept NeedsACell = requires { requires Reducer::needs_a_cell; };

template <class Reducer>
bool lacks_a_cell([[maybe_unused]] const typename Reducer::state_type& state) {
  if constexpr (NeedsACell<Reducer>) {
    return !state.present;
  } else {
    return false;
  }
}

/// Throws if a predicate has nothing to combine. `reason()` says why that is.
template <std::size_t... I, class... Reducers, class State, class Reason>
void check_not_empty(const FusedReducers<std::index_sequence<I...>, Reducers...>& /*fused*/,
                     const State& state, const Reason& reason) {
  if (!(lacks_a_cell<Reducers>(item<I>(state)) || ...)) return;
  fail("reduce", reason() + ", so a predicate has nothing to combine; give it with_identity or with_initial");
}

template <class Execution, class Reducer, class Domain>
auto finish_one([[maybe_unused]] const Execution& execution, const Reducer& reducer,
                const typename Reducer::state_type& state, const Domain& domain) {
  auto result = reducer.finish(state, domain);
  if constexpr (requires { reducer.publish(execution, result); }) reducer.publish(execution, result);
  return result;
}

/// The one result, or a tuple of them.
template <class Execution, std::size_t... I, class... Reducers, class State, class Domain>
auto finish_all(const Execution& execution,
                const FusedReducers<std::index_sequence<I...>, Reducers...>& fused, const State& state,
                const Domain& domain) {
  if constexpr (sizeof...(I) == 1) {
    return finish_one(execution, item<0>(fused.parts), item<0>(state), domain);
  } else {
    return std::make_tuple(finish_one(execution, item<I>(fused.parts), item<I>(state), domain)...);
  }
}

/// How an error names a call that has the caller's label.
inline std::string in_call(const std::string& label) {
  return label.starts_with("blockfold::") ? "" : "in \"" + label + "\", ";
}

}  // namespace blockfold::detail
