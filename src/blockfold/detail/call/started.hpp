#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <type_traits>

#include <blockfold/detail/call/pending.hpp>
#include <blockfold/detail/call/reduce_into_call.hpp>
#include <blockfold/detail/call/started_lattice.hpp>
#include <blockfold/reduce/reduce.hpp>

// A call in two halves, which is how it runs if it does not block or has a root. The first does what needs
// no other rank, and leaves the rest in the delivery's stages. It returns the second, or nothing if it has
// reported a misuse.

namespace blockfold::detail {

/// An ungrouped call's state, as it merges with those of the other ranks. It is so small that they all get
/// it even if there is a root, and so all find the same errors in it.
template <class Fusion>
struct CrossingValues {
  std::string label;
  Ranks ranks;
  Delivery delivery;
  bool must_fit;
  Partial<Fusion> partial;
  Collective collective;

  template <class Instance, bool Across, class Source, class... Reducers>
  CrossingValues(const CallOptions<Instance, Across>& options, const Delivery& how, bool fitting,
                 const Source& source, const Reducers&... reducers)
      : label(options.label),
        ranks(ranks_of_call(options, source)),
        delivery(how),
        must_fit(fitting),
        partial(reduce_here(options, ranks, transport_of(ranks) != nullptr, source, reducers...)),
        collective(transport_of(ranks),
                   contribution(sign_reducers<typename FieldOf<Made<Source>>::value_type, Reducers...>(
                       partial.reducers, partial.data.state)),
                   {delivery.stages, {}}) {}

  bool receives() const { return delivery.reaches(ranks); }

  void check() const {
    collective.check();
    check_merged(label, partial);
    if (must_fit && overflows(partial.reducers, partial.data.state)) fail_to_fit(label);
  }

 private:
  Contribution contribution(Signature signature) {
    auto& [state, failure] = partial.data;
    Failure no_such_root;
    no_such_root.attempt(owner_in(ranks), [&] { delivery.sign(signature, ranks); });
    failure.merge(no_such_root);
    return one_state(
        transport_of(ranks),
        {reinterpret_cast<std::byte*>(&state), sizeof state, merge_bytes<Fusion>, &partial.reducers}, failure,
        signature);
  }
};

template <class Instance, bool Across, class Source, class... Reducers>
auto cross_values(const CallOptions<Instance, Across>& options, const Delivery& delivery, bool must_fit,
                  const Source& source, const Reducers&... reducers) {
  using Fusion = decltype(reduce_here(options, {}, true, source, reducers...).reducers);
  check_stateless<Fusion, Across && !PiecewiseField<FieldOf<Made<Source>>>>(options.label,
                                                                            ranks_of_call(options, source));
  return std::make_shared<CrossingValues<Fusion>>(options, delivery, must_fit, source, reducers...);
}

/// Handles to the outputs that outlive the caller's.
template <class Output>
Output own_outputs(const Output& output) {
  return output;
}

template <class... Outputs>
std::tuple<std::remove_cvref_t<Outputs>...> own_outputs(const std::tuple<Outputs...>& outputs) {
  return outputs;
}

template <>
struct FirstHalf<ReduceCall> {
  template <bool Rooted, class Instance, bool Across, class Source, class... Reducers>
  static auto run([[maybe_unused]] const CallOptions<Instance, Across>& options,
                  [[maybe_unused]] const Delivery& delivery, [[maybe_unused]] const Source& source,
                  [[maybe_unused]] const Reducers&... reducers) {
    using Cells = std::conditional_t<Across, Made<Source>, Source>;
    if constexpr (check_reduction<Instance, Cells, Reducers...>()) {
      const auto engine = Placement<FieldOf<Cells>, Instance>::choose(options.instance);
      return pending<Rooted>(cross_values(options, delivery, true, source, reducers...),
                             [engine](const auto& all) {
                               return finish_all(all.label, execution_of(engine), all.partial.reducers,
                                                 all.partial.data.state, NoDomain{});
                             });
    }
  }

  template <bool Rooted, class Instance, bool Across, class Source, Grouping G, class... Reducers>
  static auto run([[maybe_unused]] const CallOptions<Instance, Across>& options,
                  [[maybe_unused]] const Delivery& delivery, [[maybe_unused]] const Source& source,
                  [[maybe_unused]] const G& grouping, [[maybe_unused]] const Reducers&... reducers) {
    using Cells = std::conditional_t<Across, Made<Source>, Source>;
    if constexpr (check_grouped<Instance, Across, Cells, G, Reducers...>()) {
      using Call = GroupedCall<Instance, Across, Source, G, Reducers...>;
      const auto engine = Call::Place::choose(options.instance);
      const auto unopened = [] { return typename Call::Tables(); };
      return pending<Rooted>(
          StartedGroups<Call>::cross(options, delivery, engine, unopened, source, grouping, reducers...),
          [engine, workspace = options.workspace](const auto& all) {
            typename Call::Tables target;
            all.states.finish(all.label, execution_of(engine), workspace, target);
            return target.results();
          });
    }
  }
};

template <>
struct FirstHalf<ReduceIntoCall> {
  template <bool Rooted, class Instance, bool Across, class Outputs, class Source = void*, class... Reducers>
  static auto run([[maybe_unused]] const CallOptions<Instance, Across>& options,
                  [[maybe_unused]] const Delivery& delivery, [[maybe_unused]] const Outputs& outputs,
                  [[maybe_unused]] const Source& source = {}, [[maybe_unused]] const Reducers&... reducers) {
    if constexpr (ReduceIntoCall::accepts<Instance, Across, Outputs, Source, Reducers...>()) {
      const auto engine = Placement<FieldOf<Made<Source>>, Instance>::choose(options.instance);
      const auto sink = ReduceIntoCall::sink_of<Instance, Source, Reducers...>(outputs);
      const Ranks ranks = ranks_of_call(options, source);
      const auto checked = [&] {
        if (delivery.reaches(ranks)) sink.check();
        return made(source);
      };
      const CallOptions<Instance, true> across{options.label, options.instance, options.workspace, &ranks};
      return pending<Rooted>(cross_values(across, delivery, false, checked, reducers...),
                             [engine, sink](const auto& all) {
                               store_from_host(execution_of(engine), sink, all.partial.reducers,
                                               all.partial.data.state, NoDomain{});
                             });
    }
  }

  template <bool Rooted, class Instance, bool Across, class Outputs, class Source, Grouping G,
            class... Reducers>
  static auto run([[maybe_unused]] const CallOptions<Instance, Across>& options,
                  [[maybe_unused]] const Delivery& delivery, [[maybe_unused]] const Outputs& outputs,
                  [[maybe_unused]] const Source& source, [[maybe_unused]] const G& grouping,
                  [[maybe_unused]] const Reducers&... reducers) {
    if constexpr (ReduceIntoCall::accepts_grouped<Instance, Across, Outputs, Source, G, Reducers...>()) {
      using Call = GroupedCall<Instance, Across, Source, G, Reducers...>;
      const auto engine = Call::Place::choose(options.instance);
      const auto make_target = [arrays = own_outputs(outputs)] { return as_target(arrays); };
      return pending<Rooted>(
          StartedGroups<Call>::cross(options, delivery, engine, make_target, source, grouping, reducers...),
          [engine, workspace = options.workspace, make_target](const auto& all) {
            auto target = make_target();
            all.states.finish(all.label, execution_of(engine), workspace, target);
          });
    }
  }
};

}  // namespace blockfold::detail
