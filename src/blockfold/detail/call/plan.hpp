#pragma once

#include <string>
#include <type_traits>

#include <blockfold/core/teams.hpp>
#include <blockfold/detail/call/lease.hpp>
#include <blockfold/detail/field/array_field.hpp>
#include <blockfold/detail/host/engine.hpp>
#include <blockfold/detail/reducer/bind.hpp>
#include <blockfold/detail/reducer/fused.hpp>
#include <blockfold/detail/team/engine.hpp>
#include <blockfold/grouping/grouping.hpp>
#include <blockfold/reduce/call_options.hpp>

namespace blockfold::detail {

/// A synchronous host instance as it is, which stands for the host engine, or else `Teams`.
template <class Instance>
auto choose_engine(const Instance& instance) {
  if constexpr (ExecutionSpace<Instance> && !is_synchronous<Instance>) {
    return Teams<Instance>(instance);
  } else {
    return instance;
  }
}

template <class Execution>
const Execution& execution_of(const Execution& execution) {
  return execution;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass a named engine.
}

template <class Execution>
const Execution& execution_of(const Teams<Execution>& teams) {
  return teams.execution;
}

/// Where a call on this field runs.
template <class F, class Instance>
struct Placement {
  using engine = decltype(choose_engine(instance_or<ExecutionSpaceOf<F>>(std::declval<const Instance&>())));
  using execution = std::remove_cvref_t<decltype(execution_of(std::declval<const engine&>()))>;

  static engine choose(const Instance& instance) {
    return choose_engine(instance_or<ExecutionSpaceOf<F>>(instance));
  }
};

/// Checks what every reduction asks of its field and reducers, and reports the first rule that is broken.
template <class Instance, class Source, class... Reducers>
constexpr bool check_reduction() {
  if constexpr (CallOption<Source> || (CallOption<Reducers> || ...)) {
    static_assert(
        sizeof(Source) == 0,
        "blockfold::reduce: a label, an instance, a workspace, ranks and a Root go first, before any "
        "output and the field, as in reduce(ranks, field, Sum{})");
    return false;
  } else if constexpr ((FieldLike<Reducers> || ...) && !std::is_same_v<Source, InvalidField>) {
    constexpr bool output = Kokkos::is_view<Source>::value && !FieldLike<Source>;
    static_assert(!output,
                  "blockfold::reduce: this call returns its results; to leave them in a View, use "
                  "reduce_into or start_reduce_into");
    static_assert(FieldLike<Source> || output,
                  "blockfold::reduce: the grouping and the reducers go after the field; before it, write a "
                  "communicator as mpi_ranks(communicator) and a root as Root{rank}");
    static_assert(!FieldLike<Source>,
                  "blockfold::reduce: a call takes one field, so combine several with zip(x, y), weighted or "
                  "map; a View for the result goes before the field, in reduce_into");
    return false;
  } else if constexpr (!FieldLike<Source>) {
    static_assert(std::is_same_v<Source, InvalidField>,
                  "blockfold::reduce: expected a block, a Kokkos::View of rank 1 or more, or the result of "
                  "field, map or where, as in field(box, function)");
    return false;
  } else if constexpr (!CellValue<typename FieldOf<Source>::value_type>) {
    static_assert(
        sizeof(Source) == 0,
        "blockfold::reduce: the field's values must be trivially copyable and default-constructible");
    return false;
  } else if constexpr (sizeof...(Reducers) == 0) {
    static_assert(sizeof(Source) == 0, "blockfold::reduce: at least one reducer must follow the field");
    return false;
  } else if constexpr ((Grouping<Reducers> || ...)) {
    static_assert(
        sizeof(Source) == 0,
        "blockfold::reduce: reduce and reduce_into take one grouping, between the field and the reducers");
    return false;
  } else {
    using F = FieldOf<Source>;
    constexpr bool readable = F::template readable_from<typename Placement<F, Instance>::execution>;
    static_assert(readable, "blockfold::reduce: the instance cannot reach the field's memory");
    return readable;
  }
}

/// Unless `Checked`, a bad parameter is left for a later binding to throw, where the other ranks learn of it.
template <class Execution, class F, bool Checked = true, class... Reducers>
auto bind_all(const typename F::domain_type& domain, const Reducers&... reducers) {
  const Binder<runs_on_host<Execution>, typename F::domain_type> binder{domain, Checked};
  return fuse(binder.template to<typename F::value_type>(reducers)...);
}

template <class Execution, class F, class Sequence, class... Reducers>
auto run_host_engine(const std::string& label, const Execution& execution, Arenas& arenas, const F& field,
                     const FusedReducers<Sequence, Reducers...>& reducers) {
  return host::Engine<Execution, Reducers...>{label, execution, arenas.host, reducers}.reduce(field);
}

template <class State>
struct StoreState {
  State* destination;

  template <class Reducer, class Domain>
  KOKKOS_FUNCTION void operator()(const Reducer& /*reducer*/, const State& state,
                                  const Domain& /*domain*/) const {
    *destination = state;
  }
};

template <class Execution, class F, class Reducer>
auto state_on_host(const std::string& label, const Execution& execution, Workspace* workspace, const F& field,
                   const Reducer& reducer) {
  const Lease<Execution> lease(execution, workspace);
  return run_host_engine(label, execution, lease.arenas(), field, reducer);
}

template <class Execution, class F, class Reducer>
auto state_on_host(const std::string& label, const Teams<Execution>& teams, Workspace* workspace,
                   const F& field, const Reducer& reducer) {
  using State = typename Reducer::state_type;
  Lease<Execution> lease(teams.execution, workspace);
  auto* const state = lease.arenas().shared.template reserve<State>(teams.execution, 1);
  team::reduce(label, teams, lease.arenas(), field, reducer, StoreState<State>{state});
  teams.execution.fence("blockfold::reduce");
  lease.settle();
  return *state;
}

}  // namespace blockfold::detail
