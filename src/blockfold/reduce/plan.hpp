#pragma once

#include <string>
#include <type_traits>

#include <blockfold/core/call_options.hpp>
#include <blockfold/engine/host/engine.hpp>
#include <blockfold/engine/lease.hpp>
#include <blockfold/engine/team/engine.hpp>
#include <blockfold/engine/teams.hpp>
#include <blockfold/field/array_field.hpp>
#include <blockfold/reducer/bind.hpp>
#include <blockfold/reducer/fused.hpp>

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
  if constexpr (!FieldLike<Source>) {
    static_assert(std::is_same_v<Source, InvalidField>,
                  "blockfold::reduce: expected a block, a Kokkos::View of rank 1 or more, or the result of "
                  "field, map or where");
    return false;
  } else if constexpr (!CellValue<typename FieldOf<Source>::value_type>) {
    static_assert(
        sizeof(Source) == 0,
        "blockfold::reduce: the field's values must be trivially copyable and default-constructible");
    return false;
  } else if constexpr (sizeof...(Reducers) == 0) {
    static_assert(sizeof(Source) == 0, "blockfold::reduce: at least one reducer must follow the field");
    return false;
  } else {
    using F = FieldOf<Source>;
    constexpr bool readable = F::template readable_from<typename Placement<F, Instance>::execution>;
    static_assert(readable, "blockfold::reduce: the instance cannot reach the field's memory");
    return readable;
  }
}

template <class Execution, class F, class... Reducers>
auto bind_all(const Reducers&... reducers) {
  return fuse(bind_reducer<typename F::value_type, runs_on_host<Execution>>(reducers)...);
}

template <class Execution, class F, class Sequence, class... Reducers>
auto run_host_engine(const std::string& label, const Execution& execution, Arenas& arenas, const F& field,
                     const FusedReducers<Sequence, Reducers...>& reducers) {
  return host::Engine<Execution, Reducers...>{label, execution, arenas.host, reducers}.reduce(field);
}

/// Whether a reducer has no result for an empty field.
template <class Reducer>
concept NeedsACell = requires { requires Reducer::needs_a_cell; };

}  // namespace blockfold::detail
