#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <type_traits>

#include <blockfold/detail/call/pending.hpp>
#include <blockfold/reduce/reduce.hpp>
#include <blockfold/reduce/reduce_into.hpp>

// A call in two halves, which is how it runs if it does not block or has a root. The first reads the cells
// and starts the collective. It returns the second as a `Pending`, or nothing if it has reported a misuse.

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
                   {delivery.blocking, {}}) {}

  bool receives() const { return delivery.reaches(ranks); }

  void wait() {
    collective.wait();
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

/// A grouping that crosses a mesh's ranks only if the call names them.
template <class T>
concept StaysOnItsRank = Grouping<T> && T::crosses != Crossing::as_any_call;

/// For a call that has no halves of its own, because each of its passes needs what all ranks found in the
/// last. The first half is then the whole.
template <class Call>
struct FirstHalf {
  template <bool Rooted, class Instance, bool Across, class First, class... Rest>
  static auto run([[maybe_unused]] const CallOptions<Instance, Across>& options,
                  [[maybe_unused]] const Delivery& delivery, [[maybe_unused]] const First& first,
                  [[maybe_unused]] const Rest&... rest) {
    using T = decltype(Call::run(options, first, rest...));
    if constexpr (std::is_void_v<T> && Rooted) {
      static_assert(
          sizeof(Call) == 0,
          "blockfold::Root: a median or quantile goes to one rank with reduce, but not with reduce_into");
    } else if constexpr (std::is_void_v<T>) {
      Call::run(options, first, rest...);
      const auto finish = [] {};
      return Pending<decltype(finish)>{nullptr, finish};
    } else {
      std::conditional_t<Rooted, std::optional<T>, T> result = Call::run(options, first, rest...);
      if constexpr (Rooted) {
        const Ranks ranks =
            Across || !(StaysOnItsRank<Rest> || ...) ? ranks_of_call(options, first) : Ranks();
        Signature signature;
        ranks.together([&] { delivery.sign(signature, ranks); });
        if (ranks.size() > 1) check_agreement(*transport_of(ranks), {}, signature);
        if (!delivery.reaches(ranks)) result.reset();
      }
      const auto finish = [result] { return result; };
      return Pending<decltype(finish)>{nullptr, finish};
    }
  }
};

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
      typename Call::Tables unopened;
      return pending<Rooted>(Call::cross(options, delivery, engine, unopened, source, grouping, reducers...),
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
      using Places = std::index_sequence_for<Reducers...>;
      const auto engine = Placement<FieldOf<Made<Source>>, Instance>::choose(options.instance);
      const auto sink = ReduceIntoCall::sink_of<Instance, Source, Reducers...>(outputs);
      const Ranks ranks = ranks_of_call(options, source);
      const auto checked = [&] {
        if (delivery.reaches(ranks)) ReduceIntoCall::check_all_allocated(sink, Places{});
        return made(source);
      };
      const CallOptions<Instance, true> across{options.label, options.instance, options.workspace, &ranks};
      return pending<Rooted>(cross_values(across, delivery, false, checked, reducers...),
                             [engine, sink](const auto& all) {
                               ReduceIntoCall::copy_results(execution_of(engine), sink, all.partial.reducers,
                                                            all.partial.data.state, NoDomain{}, Places{});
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
      auto checked = as_target(outputs);
      return pending<Rooted>(
          Call::cross(options, delivery, engine, checked, source, grouping, reducers...),
          [engine, workspace = options.workspace, arrays = own_outputs(outputs)](const auto& all) {
            auto target = as_target(arrays);
            all.states.finish(all.label, execution_of(engine), workspace, target);
          });
    }
  }
};

}  // namespace blockfold::detail
