#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <tuple>
#include <utility>

#include <blockfold/reduce/plan.hpp>

namespace blockfold {
namespace detail {

template <class State>
struct StoreState {
  State* destination;

  template <class Reducer, class Domain>
  KOKKOS_FUNCTION void operator()(const Reducer& /*reducer*/, const State& state,
                                  const Domain& /*box*/) const {
    *destination = state;
  }
};

struct ReduceCall {
  static constexpr const char* name = "reduce";

  template <class Instance, class Source, class... Reducers>
  static auto run(const CallOptions<Instance>& options, const Source& source, const Reducers&... reducers) {
    if constexpr (check_reduction<Instance, Source, Reducers...>()) {
      using Place = Placement<FieldOf<Source>, Instance>;
      const auto& field = as_field(source);
      const auto engine = Place::choose(options.instance);
      const auto fused = bind_all<typename Place::execution, FieldOf<Source>>(reducers...);
      const auto state = state_on_host(options.label, engine, options.workspace, field, fused);
      return finish_all(options.label, execution_of(engine), field, fused, state);
    } else {
      return 0;
    }
  }

 private:
  template <class Execution, class F, class Reducer>
  static auto state_on_host(const std::string& label, const Execution& execution, Workspace* workspace,
                            const F& field, const Reducer& reducer) {
    const Lease<Execution> lease(execution, workspace);
    return run_host_engine(label, execution, lease.arenas(), field, reducer);
  }

  template <class Execution, class F, class Reducer>
  static auto state_on_host(const std::string& label, const Teams<Execution>& teams, Workspace* workspace,
                            const F& field, const Reducer& reducer) {
    using State = typename Reducer::state_type;
    Lease<Execution> lease(teams.execution, workspace);
    auto* const state = lease.arenas().shared.template reserve<State>(teams.execution, 1);
    team::reduce(label, teams, lease.arenas(), field, reducer, StoreState<State>{state});
    teams.execution.fence("blockfold::reduce");
    lease.settle();
    return *state;
  }

  template <class Execution, class F, std::size_t... I, class... Reducers, class State>
  static auto finish_all(const std::string& label, const Execution& execution, const F& field,
                         const FusedReducers<std::index_sequence<I...>, Reducers...>& fused,
                         const State& state) {
    (check_not_empty<Reducers>(label, field, item<I>(state)), ...);
    if constexpr (sizeof...(I) == 1) {
      return finish(execution, field, item<0>(fused.parts), item<0>(state));
    } else {
      return std::make_tuple(finish(execution, field, item<I>(fused.parts), item<I>(state))...);
    }
  }

  template <class Reducer, class F>
  static void check_not_empty([[maybe_unused]] const std::string& label, [[maybe_unused]] const F& field,
                              [[maybe_unused]] const typename Reducer::state_type& state) {
    if constexpr (NeedsACell<Reducer>) {
      if (state.present) return;
      fail(name, (label.starts_with("blockfold::") ? "" : "in \"" + label + "\", ") + field.name() + " is " +
                     to_string(field.box()) + (field.box().empty() ? "" : " with every cell masked") +
                     ", so a predicate has nothing to combine; give it with_identity or with_initial");
    }
  }

  template <class Execution, class F, class Reducer>
  static auto finish([[maybe_unused]] const Execution& execution, const F& field, const Reducer& reducer,
                     const typename Reducer::state_type& state) {
    auto result = reducer.finish(state, field.box());
    if constexpr (requires { reducer.publish(execution, result); }) reducer.publish(execution, result);
    return result;
  }
};

}  // namespace detail

/// `reduce([label], [instance], [workspace], field, reducers...)` reduces a block, a View or a field in one
/// pass. It returns the result, or a `std::tuple` of them if there are several reducers.
template <class... Arguments>
auto reduce(Arguments&&... arguments) {
  return detail::make_call<detail::ReduceCall>(arguments...);
}

}  // namespace blockfold
