#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <blockfold/detail/call/grouped.hpp>
#include <blockfold/detail/call/partial.hpp>
#include <blockfold/detail/call/plan.hpp>
#include <blockfold/detail/call/result_row.hpp>
#include <blockfold/detail/support/convert.hpp>
#include <blockfold/reduce/reduce.hpp>

namespace blockfold {
namespace detail {

template <class T>
concept ResultView = ScalarView<T> && !std::is_const_v<typename T::value_type>;

/// Finishes each reducer's state into its own View.
template <class... Views>
struct StoreResults {
  Pack<Views...> views;

  template <std::size_t... I, class... Reducers, class State, class Domain>
  KOKKOS_FUNCTION void operator()(const FusedReducers<std::index_sequence<I...>, Reducers...>& fused,
                                  const State& state, const Domain& box) const {
    ((item<I>(views)() =
          Convert<typename Views::value_type>{}(item<I>(fused.parts).finish(item<I>(state), box))),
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

template <class View, class Domain, class Places, class... Reducers>
StoreRow<View, ResultOf<Reducers, Domain>...> row_for(const FusedReducers<Places, Reducers...>& fused);

template <class Call>
struct FirstHalf;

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
                    "rank 0 or 1, or "
                    "std::tie(a, b) of rank-0 Views; for a plain variable, take the result of reduce");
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
    constexpr std::index_sequence_for<Reducers...> places;
    const auto engine = Place::choose(options.instance);
    if constexpr (Across || PiecewiseField<F>) {
      if (Across || transport_of(ranks_of_call(options, source)) != nullptr) {
        const auto checked = [&] {
          check_all_allocated(sink, places);
          return made(source);
        };
        const Ranks ranks = ranks_of_call(options, source);
        const CallOptions<Instance, true> across{options.label, options.instance, options.workspace, &ranks};
        const auto all = reduce_across(across, checked, reducers...);
        return copy_results(execution_of(engine), sink, all.reducers, all.data.state, NoDomain{}, places);
      }
    }
    if constexpr (!Across) {
      check_all_allocated(sink, places);
      const auto& field = as_field(source);
      const auto fused = bind_all<typename Place::execution, F>(domain_of(field), reducers...);
      if constexpr (ExecutionSpace<typename Place::engine> ||
                    RequiresFinite<std::remove_const_t<decltype(fused)>>) {
        const auto state = state_on_host(options.label, engine, options.workspace, field, fused);
        check_finite(options.label, fused, state, domain_of(field));
        copy_results(execution_of(engine), sink, fused, state, domain_of(field), places);
      } else {
        const Lease<typename Place::execution> lease(execution_of(engine), options.workspace);
        team::reduce(options.label, engine, lease.arenas(), field, fused, sink);
      }
    }
  }

  /// For a state that is on the host, as it must be for a collective or to throw.
  template <class Execution, class... Views, class Fusion, class Domain, std::size_t... I>
  static void copy_results([[maybe_unused]] const Execution& execution, const StoreResults<Views...>& sink,
                           const Fusion& fused, const typename Fusion::state_type& state,
                           const Domain& domain, std::index_sequence<I...> /*places*/) {
    if constexpr (is_synchronous<Execution>) {
      sink(fused, state, domain);
    } else {
      Pack<typename Views::value_type...> results{
          {Convert<typename Views::value_type>{}(item<I>(fused.parts).finish(item<I>(state), domain))}...};
      (Kokkos::deep_copy(execution, item<I>(sink.views),
                         Kokkos::View<typename Views::value_type, Kokkos::HostSpace>(&item<I>(results))),
       ...);
      execution.fence("blockfold::reduce_into");
    }
  }

  template <class Execution, class View, class... Results, class Fusion, class Domain, std::size_t... I>
  static void copy_results([[maybe_unused]] const Execution& execution, const StoreRow<View, Results...>& row,
                           const Fusion& fused, const typename Fusion::state_type& state,
                           const Domain& domain, std::index_sequence<I...> /*places*/) {
    if constexpr (is_synchronous<Execution>) {
      row(fused, state, domain);
    } else {
      row.copy(execution, item<I>(fused.parts).finish(item<I>(state), domain)...);
    }
  }

  /// For a call whose results reach the host in any case, which `Reduce` makes.
  template <class Reduce, class Instance, bool Across, class View, class Source, class... Reducers>
  static void write_row(const CallOptions<Instance, Across>& options, const View& view, const Source& source,
                        const Reducers&... reducers) {
    using Place = Placement<FieldOf<Made<Source>>, Instance>;
    using Row = RowFor<View, decltype(Reduce::run(options, source, reducers...)), sizeof...(Reducers)>;
    if constexpr (Row::template suits<typename Place::execution>()) {
      const Row row{view};
      const Ranks ranks = ranks_of_call(options, source);
      ranks.together([&] { row.check(); });
      const auto engine = Place::choose(options.instance);
      row.copy_all(execution_of(engine),
                   as_results<sizeof...(Reducers)>(Reduce::run(options, source, reducers...)));
    }
  }

  template <class View, class... Results, class Places>
  static void check_all_allocated(const StoreRow<View, Results...>& row, Places /*places*/) {
    row.check();
  }

  template <class... Views, std::size_t... I>
  static void check_all_allocated(const StoreResults<Views...>& sink, std::index_sequence<I...> /*places*/) {
    (check_allocated(item<I>(sink.views).data(), I), ...);
  }

  static void check_allocated(const void* data, std::size_t output) {
    if (data == nullptr) fail(name, "the View for result " + std::to_string(output) + " has no memory");
  }

  friend FirstHalf<ReduceIntoCall>;
};

template <class... Arguments>
using ReduceIntoCallFor =
    std::conditional_t<quantile::AnyWanted<Arguments...>,
                       quantile::ReduceIntoInPasses<ReduceCall, ReduceIntoCall>, ReduceIntoCall>;

}  // namespace detail

/// Reduces a field as `reduce` does, and leaves the results in Views, so that they can stay on the device. It
/// does not fence, unless it crosses ranks or has a quantile or `require_finite`.
///
/// @param output    A View of rank 0, or `std::tie(a, b)` with one such View for each reducer. It may instead
///                  be one View of rank 1, which gets the results in order, with an entry for each value of a
///                  result that is an array or a tuple. Results are converted to the View's value type.
/// @param field     A Kokkos View, a block, a mesh array, or what `field`, `map`, `where` or `weighted`
/// returns.
/// @param reducers  One or more reducers, such as `Sum{}`, `ArgMax{}` or `exact(Mean{})`.
template <class Output, class Field, class... Reducers>
  requires(!detail::CallOption<Output>)
void reduce_into(const Output& output, const Field& field, const Reducers&... reducers) {
  detail::make_call<detail::ReduceIntoCallFor<Reducers...>>(output, field, reducers...);
}

/// Reduces each group of a field's cells, and leaves the results in arrays of yours.
///
/// @param output    A View, a block or a mesh array with exactly the shape that the grouping gives, or
///                  `std::tie(a, b)` with one such array for each reducer.
/// @param field     A Kokkos View, a block, a mesh array, or what `field`, `map`, `where` or `weighted`
/// returns.
/// @param grouping  Says which cells share a result, such as `keep_axes(0)` or `bins(keys, edges)`.
/// @param reducers  One or more reducers, such as `Sum{}`, `ArgMax{}` or `exact(Mean{})`.
template <class Output, class Field, detail::Grouping Grouping, class... Reducers>
  requires(!detail::CallOption<Output>)
void reduce_into(const Output& output, const Field& field, const Grouping& grouping,
                 const Reducers&... reducers) {
  detail::make_call<detail::ReduceIntoCallFor<Reducers...>>(output, field, grouping, reducers...);
}

/// Reduces into Views with options: `reduce_into(options..., output, field, [grouping], reducers...)`.
///
/// @param option  The first option: a label, an execution space instance, a `Workspace`, `Ranks` or a `Root`,
///                as for `reduce`. With a `Root`, the other ranks' outputs are not used and may be empty.
/// @param rest    Any further options, then the output, the field, an optional grouping, and the reducers.
template <detail::CallOption Option, class... Rest>
void reduce_into(Option&& option, Rest&&... rest) {
  detail::make_call<detail::ReduceIntoCallFor<Rest...>>(option, rest...);
}

}  // namespace blockfold
