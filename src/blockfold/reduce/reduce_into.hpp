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

template <class Call>
struct FirstHalf;

struct ReduceIntoCall {
  static constexpr const char* name = "reduce_into";

  template <class Instance, bool Across, class Outputs, class Source = void*, class... Reducers>
  static void run([[maybe_unused]] const CallOptions<Instance, Across>& options,
                  [[maybe_unused]] const Outputs& outputs, [[maybe_unused]] const Source& source = {},
                  [[maybe_unused]] const Reducers&... reducers) {
    if constexpr (accepts<Instance, Across, Outputs, Source, Reducers...>())
      write<FieldOf<Made<Source>>>(options, as_outputs(outputs), source, reducers...);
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
    if constexpr (!requires(const Outputs& outputs) { as_outputs(outputs); }) {
      static_assert(
          sizeof(Outputs) == 0,
          "blockfold::reduce_into: the output must be a writable rank-0 View, or a std::tuple of them");
    } else if constexpr (check_reduction<Instance, Cells, Reducers...>()) {
      using F = FieldOf<Cells>;
      using Execution = typename Placement<F, Instance>::execution;
      using Domain = typename F::domain_type;
      using Sink = decltype(as_outputs(std::declval<const Outputs&>()));
      using Fusion = decltype(bind_all<Execution, F>(Domain{}, std::declval<Reducers>()...));
      return check_outputs<Execution, Domain, Fusion>(std::type_identity<Sink>{});
    }
    return false;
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

  template <class Execution, class Domain, class Fusion, int Rank = 0, template <class...> class Outputs,
            class... Arrays>
  static constexpr bool check_outputs(std::type_identity<Outputs<Arrays...>> /*outputs*/) {
    if constexpr (sizeof...(Arrays) != Fusion::places::size()) {
      static_assert(sizeof(Domain) == 0, "blockfold::reduce_into: there must be one View for each reducer");
    } else if constexpr (NeedsACell<Fusion>) {
      static_assert(
          sizeof(Domain) == 0,
          "blockfold::reduce_into: a predicate needs with_identity or with_initial, because this call "
          "cannot throw if there are no cells");
    } else if constexpr (!(takes_rank<Arrays>(Rank) && ...)) {
      static_assert(sizeof(Domain) == 0,
                    "blockfold::reduce_into: the output must have one axis for each that the grouping gives");
    } else if constexpr (!converts<Domain, Arrays...>(std::type_identity<Fusion>{})) {
      static_assert(sizeof(Domain) == 0,
                    "blockfold::reduce_into: each result must convert to its View's value type");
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

  template <class Sink, std::size_t... I>
  static void check_all_allocated(const Sink& sink, std::index_sequence<I...> /*places*/) {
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

/// `reduce_into([label], [instance], [workspace], [ranks], [root], output, field, [grouping], reducers...)`
/// is `reduce` with its result left in a View or, for several reducers, in a tuple of them
/// (`std::tie(a, b)`). Without a grouping they have rank 0. It does not fence, unless it crosses ranks or has
/// `require_finite`. With a `Root`, the other ranks' outputs are not used.
template <class... Arguments>
void reduce_into(Arguments&&... arguments) {
  detail::make_call<detail::ReduceIntoCallFor<Arguments...>>(arguments...);
}

}  // namespace blockfold
