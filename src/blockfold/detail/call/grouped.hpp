#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <blockfold/detail/call/partial.hpp>
#include <blockfold/detail/call/run_groups.hpp>
#include <blockfold/detail/grouping/overlap.hpp>
#include <blockfold/detail/grouping/targets.hpp>
#include <blockfold/detail/support/launch.hpp>
#include <blockfold/grouping/grouping.hpp>

// The one path from a call with a grouping to the engines.

namespace blockfold::detail {

/// Reports the first rule that a grouped call breaks.
template <class Instance, bool Across, class Cells, class G, class... Reducers>
constexpr bool check_grouped() {
  if constexpr (!check_reduction<Instance, Cells, Reducers...>()) {
    return false;
  } else {
    using F = FieldOf<Cells>;
    using Execution = typename Placement<F, Instance>::execution;
    using Fusion = decltype(bind_all<Execution, F>(typename F::domain_type{}, std::declval<Reducers>()...));
    if constexpr (!G::template check<F, Execution>()) {
      return false;
    } else if constexpr (NeedsACell<Fusion>) {
      static_assert(
          sizeof(G) == 0,
          "blockfold::reduce: with a grouping, a predicate, Difference or Quotient needs with_identity or "
          "with_initial, because a group may have no cells");
      return false;
    } else if constexpr (!G::ordered && !Fusion::commutative) {
      static_assert(sizeof(G) == 0, "blockfold::bins: every reducer must be commutative, and marked as such");
      return false;
    } else {
      constexpr bool within_a_rank = Across && G::crosses == Crossing::never;
      static_assert(!within_a_rank,
                    "blockfold::reduce: segments and runs stay within a rank, so leave the ranks out");
      return !within_a_rank;
    }
  }
}

template <class Instance, bool Across, class Source, class G, class... Reducers>
class GroupedCall {
 public:
  using F = FieldOf<std::conditional_t<Across, Made<Source>, Source>>;
  using Domain = typename F::domain_type;
  using Place = Placement<F, Instance>;
  using Execution = typename Place::execution;
  static constexpr int rank = G::template rank<F>;

  template <class Reducer>
  using Result =
      ResultOf<PartOf<decltype(bind_all<Execution, F>(Domain{}, std::declval<Reducer>())), 0>, Domain>;

  template <class Target>
  static void run(const CallOptions<Instance, Across>& options, Target& target, const Source& source,
                  const G& grouping, const Reducers&... reducers) {
    constexpr bool may_cross = Across || (PiecewiseField<F> && G::crosses == Crossing::as_any_call);
    constexpr bool checks_cells = RequiresFinite<decltype(bind(std::declval<const F&>(), reducers...))>;
    const auto engine = Place::choose(options.instance);
    if constexpr (may_cross || checks_cells) {
      const Ranks ranks = may_cross ? ranks_of_call(options, source) : Ranks();
      if (checks_cells || transport_of(ranks) != nullptr)
        return run_through_host(options, engine, ranks, target, source, grouping, reducers...);
    }
    if constexpr (!checks_cells) {
      const auto& cells = made(source);
      const auto& field = as_field(cells);
      const auto plan = grouping.plan(field, grouping.propose(field, false), false);
      const auto fused = bind(field, reducers...);
      Lease<Execution> lease(execution_of(engine), options.workspace);
      const auto results = target.open(execution_of(engine), lease.arenas(), plan.shape);
      if constexpr (Target::keeps) check_apart(results, field, plan.partition);
      run_groups(options.label, engine, lease.arenas(), field, fused, plan.partition,
                 sink_for(target, fused, results, grouping));
      target.close(options.label, execution_of(engine), lease);
    }
  }

 private:
  static auto bind(const F& field, const Reducers&... reducers) {
    if constexpr (ChoosesEmpty<G>) {
      return bind_all<Execution, F>(domain_of(field), reducers..., Count{});
    } else {
      return bind_all<Execution, F>(domain_of(field), reducers...);
    }
  }

  template <class Target, class Fusion, class Places, class... Results>
  static auto sink_for(Target& target, const Fusion& /*fused*/,
                       const Slots<Places, Destination<Results>...>& results,
                       [[maybe_unused]] const G& grouping) {
    GroupSink<typename Fusion::state_type, ChoosesEmpty<G>, Results...> sink{
        results, Empty::result, {}, target.overflow_flag()};
    if constexpr (ChoosesEmpty<G>)
      sink.empty = grouping.empty == Empty::keep && !Target::keeps ? Empty::zero : grouping.empty;
    return sink;
  }

  /// Brings a state for every output to the host, where they are merged across any ranks and checked. Only
  /// then are they finished on the instance, so an output may overlap the cells.
  template <class Engine, class Target>
  static void run_through_host(const CallOptions<Instance, Across>& options, const Engine& engine,
                               const Ranks& ranks, Target& target, const Source& source, const G& grouping,
                               const Reducers&... reducers) {
    using Fusion = decltype(bind(std::declval<const F&>(), reducers...));
    using State = typename Fusion::state_type;
    using Merging = Portable<Fusion, Domain>;
    using Merged = typename Merging::state_type;
    check_stateless<Merging, Across && !PiecewiseField<F>>(options.label, ranks);

    std::optional<F> field;
    std::optional<Fusion> fused;
    Agreement agreement;
    const Transport* const transport = transport_of(ranks);
    const bool crossing = transport != nullptr;
    Failure failure;
    const auto attempt = [&](const auto& work) { crossing ? failure.attempt(ranks.rank(), work) : work(); };
    attempt([&] {
      fused.emplace(bind(field.emplace(as_field(made(source))), reducers...));
      agreement = grouping.propose(*field, crossing);
      const Merging merging = portable<Domain>(*fused);
      agreement.signature.sign(
          sign_reducers<typename F::value_type, Reducers...>(merging, merging.identity()).hash);
      if constexpr (ChoosesEmpty<G>) agreement.signature.sign(static_cast<std::uint64_t>(grouping.empty));
    });
    if (crossing) agree(*transport, agreement, failure);

    const Execution& execution = execution_of(engine);
    const auto plan = grouping.plan(*field, agreement, crossing);
    const std::int64_t outputs = plan.partition.outputs();
    Lease<Execution> lease(execution, options.workspace);
    decltype(target.open(execution, lease.arenas(), plan.shape)) results{};
    std::vector<Merged> merged(outputs);
    attempt([&] {
      results = target.open(execution, lease.arenas(), plan.shape);
      auto* const states = lease.arenas().shared.template reserve<State>(execution, outputs);
      auto sink = sink_for(target, *fused, results, grouping);
      sink.states = Destination<State>::packed(states, plan.shape);
      run_groups(options.label, engine, lease.arenas(), *field, *fused, plan.partition, sink);
      fence(execution, options.label);
      for (std::int64_t output = 0; output < outputs; ++output) {
        store_portable(*fused, states[output], domain_of(*field),
                       ranks.size() > 1 ? ranks.rank() : Failure::unknown_rank, merged[output]);
      }
    });
    const Merging merging = portable<Domain>(*fused);
    if (crossing) {
      merge_states(*transport, std::as_writable_bytes(std::span(merged)), sizeof(Merged),
                   merge_bytes<Merging>, &merging, failure);
    }
    if constexpr (RequiresFinite<Fusion>) {
      FirstFlaw first;
      for (const Merged& state : merged) first.search(merging, state, NoDomain{});
      first.throw_if_any(options.label);
    }

    auto* const staged = lease.arenas().shared.template reserve<Merged>(execution, outputs);
    std::uninitialized_copy(merged.begin(), merged.end(), staged);
    const auto sink = sink_for(target, merging, results, grouping).numbered(Traversal::last_fastest);
    MergeTables<Merging, std::remove_const_t<decltype(sink)>, NoDomain>{merging, sink, {}, staged, outputs, 1}
        .launch(options.label, execution);
    fence(execution, options.label);
    lease.settle();
    target.close(options.label, execution, lease);
  }
};

}  // namespace blockfold::detail
