#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <blockfold/detail/call/grouped.hpp>
#include <blockfold/detail/call/partial.hpp>
#include <blockfold/detail/call/plan.hpp>
#include <blockfold/detail/call/result_row.hpp>
#include <blockfold/detail/call/result_views.hpp>
#include <blockfold/reduce/reduce.hpp>

// What `reduce_into` asks of its outputs, and its way to the engines.

namespace blockfold::detail {

template <class View, class Domain, class Places, class... Reducers>
StoreRow<View, ResultOf<Reducers, Domain>...> row_for(const FusedReducers<Places, Reducers...>& fused);

/// Gives a `StoreResults` or a `StoreRow` a state that is on the host, as it must be for a collective or to
/// throw.
template <class Execution, class Sink, std::size_t... I, class... Reducers, class State, class Domain>
void store_from_host([[maybe_unused]] const Execution& execution, const Sink& sink,
                     const FusedReducers<std::index_sequence<I...>, Reducers...>& fused, const State& state,
                     const Domain& domain) {
  if constexpr (is_synchronous<Execution>) {
    sink(fused, state, domain);
  } else {
    sink.copy(execution, item<I>(fused.parts).finish(item<I>(state), domain)...);
  }
}

struct ReduceIntoCall {
  static constexpr const char* name = "reduce_into";

  template <class Instance, bool Across, class Outputs, class Source = void*, class... Reducers>
  static void run([[maybe_unused]] const CallOptions<Instance, Across>& options,
                  [[maybe_unused]] const Outputs& outputs, [[maybe_unused]] const Source& source = {},
                  [[maybe_unused]] const Reducers&... reducers) {
    if constexpr (accepts<Instance, Across, Outputs, Source, Reducers...>())
      write<FieldOf<Made<Source>>>(options, sink_of<Instance, Source, Reducers...>(outputs), source,
                                   reducers...);
  }

  template <class Instance, bool Across, class Outputs, class Source, Grouping G, class... Reducers>
  static void run([[maybe_unused]] const CallOptions<Instance, Across>& options,
                  [[maybe_unused]] const Outputs& outputs, [[maybe_unused]] const Source& source,
                  [[maybe_unused]] const G& grouping, [[maybe_unused]] const Reducers&... reducers) {
    if constexpr (accepts_grouped<Instance, Across, Outputs, Source, G, Reducers...>()) {
      auto target = as_target(outputs);
      GroupedCall<Instance, Across, Source, G, Reducers...>::run(options, target, source, grouping,
                                                                 reducers...);
    }
  }

  /// Reports the first rule that the call breaks.
  template <class Instance, bool Across, class Outputs, class Source, class... Reducers>
  static constexpr bool accepts() {
    using Cells = std::conditional_t<Across, Made<Source>, Source>;
    if constexpr (!RowView<Outputs> && !requires(const Outputs& outputs) { as_outputs(outputs); }) {
      static_assert(sizeof(Outputs) == 0,
                    "blockfold::reduce_into: the output goes before the field, and is a writable View of "
                    "rank 0 or 1, or std::tie(a, b) of rank-0 Views; for a plain variable, take the result "
                    "of reduce");
    } else if constexpr (check_reduction<Instance, Cells, Reducers...>()) {
      using F = FieldOf<Cells>;
      using Execution = typename Placement<F, Instance>::execution;
      using Domain = typename F::domain_type;
      using Sink = decltype(sink_of<Instance, Source, Reducers...>(std::declval<const Outputs&>()));
      using Fusion = decltype(bind_all<Execution, F>(Domain{}, std::declval<Reducers>()...));
      if constexpr (RowView<Outputs>) {
        return check_no_cell_needed<Fusion>() && Sink::template suits<Execution>();
      } else {
        return check_outputs<Execution, Domain, Fusion>(std::type_identity<Sink>{});
      }
    }
    return false;
  }

  /// What writes the results of an ungrouped call to its outputs.
  template <class Instance, class Source, class... Reducers, class Outputs>
  static auto sink_of(const Outputs& outputs) {
    if constexpr (RowView<Outputs>) {
      using F = FieldOf<Made<Source>>;
      using Domain = typename F::domain_type;
      using Execution = typename Placement<F, Instance>::execution;
      using Fusion = decltype(bind_all<Execution, F>(Domain{}, std::declval<Reducers>()...));
      return decltype(row_for<Outputs, Domain>(std::declval<const Fusion&>())){outputs};
    } else {
      return as_outputs(outputs);
    }
  }

  template <class Instance, bool Across, class Outputs, class Source, class G, class... Reducers>
  static constexpr bool accepts_grouped() {
    if constexpr (!requires(const Outputs& outputs) { as_target(outputs); }) {
      static_assert(sizeof(Outputs) == 0,
                    "blockfold::reduce_into: with a grouping the output must be a writable View or a block, "
                    "a MeshArray, or a std::tuple of them");
    } else if constexpr (check_grouped<Instance, Across, std::conditional_t<Across, Made<Source>, Source>, G,
                                       Reducers...>()) {
      using Call = GroupedCall<Instance, Across, Source, G, Reducers...>;
      using Domain = typename Call::Domain;
      using Fusion = decltype(bind_all<typename Call::Execution, typename Call::F>(
          Domain{}, std::declval<Reducers>()...));
      using Target = decltype(as_target(std::declval<const Outputs&>()));
      return check_outputs<typename Call::Execution, Domain, Fusion, Call::rank>(
          std::type_identity<Target>{});
    }
    return false;
  }

 private:
  friend quantile::ReduceIntoInPasses<ReduceCall, ReduceIntoCall>;

  template <class Domain, class... Arrays, class Places, class... Reducers>
  static constexpr bool converts(std::type_identity<FusedReducers<Places, Reducers...>> /*fused*/) {
    return (converts_to<ResultOf<Reducers, Domain>, typename Arrays::value_type>() && ...);
  }

  template <class Fusion>
  static constexpr bool check_no_cell_needed() {
    static_assert(
        !NeedsACell<Fusion>,
        "blockfold::reduce_into: a predicate needs with_identity or with_initial, because this call "
        "cannot throw if there are no cells");
    return !NeedsACell<Fusion>;
  }

  template <class Execution, class Domain, class Fusion, int Rank = 0, template <class...> class Outputs,
            class... Arrays>
  static constexpr bool check_outputs(std::type_identity<Outputs<Arrays...>> /*outputs*/) {
    if constexpr (sizeof...(Arrays) != Fusion::places::size()) {
      static_assert(sizeof(Domain) == 0,
                    "blockfold::reduce_into: there must be one View for each reducer, as in std::tie(a, b); "
                    "with no grouping, one View of rank 1 can take all the results");
    } else if constexpr (!check_no_cell_needed<Fusion>()) {
      return false;
    } else if constexpr (!(takes_rank<Arrays>(Rank) && ...)) {
      static_assert(sizeof(Domain) == 0,
                    "blockfold::reduce_into: the output must have one axis for each that the grouping gives");
    } else if constexpr (!converts<Domain, Arrays...>(std::type_identity<Fusion>{})) {
      static_assert(sizeof(Domain) == 0,
                    "blockfold::reduce_into: each result must convert to its View's value type, so give the "
                    "View the type that reduce returns: Located for ArgMax, Digest for Fingerprint, "
                    "Kokkos::Array for Quantiles or Largest");
    } else if constexpr (!(reaches<Execution, Arrays>() && ...)) {
      static_assert(sizeof(Domain) == 0,
                    "blockfold::reduce_into: the instance cannot reach the output's memory");
    } else {
      return true;
    }
    return false;
  }

  template <class F, class Instance, bool Across, class Sink, class Source, class... Reducers>
  static void write(const CallOptions<Instance, Across>& options, const Sink& sink, const Source& source,
                    const Reducers&... reducers) {
    using Place = Placement<F, Instance>;
    const auto engine = Place::choose(options.instance);
    if constexpr (Across || PiecewiseField<F>) {
      if (Across || transport_of(ranks_of_call(options, source)) != nullptr) {
        const auto checked = [&] {
          sink.check();
          return made(source);
        };
        const Ranks ranks = ranks_of_call(options, source);
        const CallOptions<Instance, true> across{options.label, options.instance, options.workspace, &ranks};
        const auto all = reduce_across(across, checked, reducers...);
        return store_from_host(execution_of(engine), sink, all.reducers, all.data.state, NoDomain{});
      }
    }
    if constexpr (!Across) {
      sink.check();
      const auto& field = as_field(source);
      const auto fused = bind_all<typename Place::execution, F>(domain_of(field), reducers...);
      if constexpr (ExecutionSpace<typename Place::engine> ||
                    RequiresFinite<std::remove_const_t<decltype(fused)>>) {
        const auto state = state_on_host(options.label, engine, options.workspace, field, fused);
        check_finite(options.label, fused, state, domain_of(field));
        store_from_host(execution_of(engine), sink, fused, state, domain_of(field));
      } else {
        const Lease<typename Place::execution> lease(execution_of(engine), options.workspace);
        team::reduce(options.label, engine, lease.arenas(), field, fused, sink);
      }
    }
  }
};

template <class... Arguments>
using ReduceIntoCallFor =
    std::conditional_t<quantile::AnyWanted<Arguments...>,
                       quantile::ReduceIntoInPasses<ReduceCall, ReduceIntoCall>, ReduceIntoCall>;

}  // namespace blockfold::detail
