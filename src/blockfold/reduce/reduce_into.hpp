#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <blockfold/reduce/plan.hpp>

namespace blockfold {
namespace detail {

template <class T>
concept ResultView = Kokkos::is_view<T>::value && T::rank() == 0 && !std::is_const_v<typename T::value_type>;

/// Finishes each reducer's state into its own View.
template <class... Views>
struct StoreResults {
  Pack<Views...> views;

  template <std::size_t... I, class... Reducers, class State, class Domain>
  KOKKOS_FUNCTION void operator()(const FusedReducers<std::index_sequence<I...>, Reducers...>& fused,
                                  const State& state, const Domain& box) const {
    ((item<I>(views)() =
          static_cast<typename Views::value_type>(item<I>(fused.parts).finish(item<I>(state), box))),
     ...);
  }
};

template <ResultView View>
StoreResults<View> as_outputs(const View& view) {
  return {{{view}}};
}

template <class... Views>
  requires(ResultView<std::remove_cvref_t<Views>> && ...)
auto as_outputs(const std::tuple<Views...>& views) {
  return std::apply(
      [](const auto&... each) { return StoreResults<std::remove_cvref_t<Views>...>{{{each}...}}; }, views);
}

template <class Reducer, class Domain>
using ResultOf = decltype(std::declval<const Reducer&>().finish(
    std::declval<const typename Reducer::state_type&>(), std::declval<const Domain&>()));

struct ReduceIntoCall {
  static constexpr const char* name = "reduce_into";

  template <class Instance, class Outputs, class Source = void*, class... Reducers>
  static void run(const CallOptions<Instance>& options, const Outputs& outputs, const Source& source = {},
                  const Reducers&... reducers) {
    if constexpr (!requires { as_outputs(outputs); }) {
      static_assert(
          sizeof(Outputs) == 0,
          "blockfold::reduce_into: the output must be a writable rank-0 View, or a std::tuple of them");
    } else if constexpr (check_reduction<Instance, Source, Reducers...>()) {
      using Place = Placement<FieldOf<Source>, Instance>;
      write(options, Place::choose(options.instance), as_outputs(outputs), as_field(source),
            bind_all<typename Place::execution, FieldOf<Source>>(reducers...));
    }
  }

 private:
  template <class Instance, class Engine, class... Views, class F, std::size_t... I, class... Reducers>
  static void write(const CallOptions<Instance>& options, const Engine& engine,
                    const StoreResults<Views...>& sink, const F& field,
                    const FusedReducers<std::index_sequence<I...>, Reducers...>& fused) {
    using Execution = typename Placement<F, Instance>::execution;
    if constexpr (sizeof...(Views) != sizeof...(Reducers)) {
      static_assert(sizeof(F) == 0, "blockfold::reduce_into: there must be one View for each reducer");
    } else if constexpr ((NeedsACell<Reducers> || ...)) {
      static_assert(
          sizeof(F) == 0,
          "blockfold::reduce_into: a predicate needs with_identity or with_initial, because this call "
          "cannot throw if there are no cells");
    } else if constexpr (!(std::is_convertible_v<
                               ResultOf<Reducers, std::remove_cvref_t<decltype(field.box())>>,
                               typename Views::value_type> &&
                           ...)) {
      static_assert(sizeof(F) == 0,
                    "blockfold::reduce_into: each result must convert to its View's value type");
    } else if constexpr (!(can_access<Execution, typename Views::memory_space> && ...)) {
      static_assert(sizeof(F) == 0, "blockfold::reduce_into: the instance cannot reach the output's memory");
    } else {
      (check_allocated(item<I>(sink.views).data(), I), ...);
      const Lease<Execution> lease(execution_of(engine), options.workspace);
      if constexpr (ExecutionSpace<Engine>) {
        sink(fused, run_host_engine(options.label, engine, lease.arenas(), field, fused), field.box());
      } else {
        team::reduce(options.label, engine, lease.arenas(), field, fused, sink);
      }
    }
  }

  static void check_allocated(const void* data, std::size_t output) {
    if (data == nullptr) fail(name, "the View for result " + std::to_string(output) + " has no memory");
  }
};

}  // namespace detail

/// `reduce_into([label], [instance], [workspace], output, field, reducers...)` is `reduce` with its result
/// left in a rank-0 View, or for several reducers in a tuple of them (`std::tie(a, b)`). It does not fence.
template <class... Arguments>
void reduce_into(Arguments&&... arguments) {
  detail::make_call<detail::ReduceIntoCall>(arguments...);
}

}  // namespace blockfold
