#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <string>
#include <type_traits>

#include <blockfold/detail/call/group_states.hpp>
#include <blockfold/detail/call/partial.hpp>
#include <blockfold/detail/call/run_groups.hpp>
#include <blockfold/detail/call/table_sink.hpp>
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

template <class Execution, class G, class F, class... Reducers>
auto bind_grouped(const F& field, const Reducers&... reducers) {
  if constexpr (ChoosesEmpty<G>) {
    return bind_all<Execution, F>(domain_of(field), reducers..., Count{});
  } else {
    return bind_all<Execution, F>(domain_of(field), reducers...);
  }
}

template <class G>
Empty choice_when_empty([[maybe_unused]] const G& grouping) {
  if constexpr (ChoosesEmpty<G>) {
    return grouping.empty;
  } else {
    return Empty::result;
  }
}

template <class Call>
struct StartedGroups;

template <class Instance, bool Across, class Source, class G, class... Reducers>
class GroupedCall {
 public:
  using F = FieldOf<Made<Source>>;
  using Domain = typename F::domain_type;
  using Place = Placement<F, Instance>;
  using Engine = typename Place::engine;
  using Execution = typename Place::execution;
  using Fusion = decltype(bind_grouped<Execution, G>(std::declval<const F&>(), std::declval<Reducers>()...));
  using Options = CallOptions<Instance, Across>;
  static constexpr int rank = G::template rank<F>;

  template <class Reducer>
  using Result =
      ResultOf<PartOf<decltype(bind_all<Execution, F>(Domain{}, std::declval<Reducer>())), 0>, Domain>;

  using Tables = TableTarget<!ExecutionSpace<Engine>, rank, Result<Reducers>...>;

  template <class Target>
  static void run(const Options& options, Target& target, const Source& source, const G& grouping,
                  const Reducers&... reducers) {
    const auto engine = Place::choose(options.instance);
    if constexpr (may_cross || RequiresFinite<Fusion>) {
      if (RequiresFinite<Fusion> || transport_of(ranks_crossed(options, source)) != nullptr) {
        const auto all = cross(options, {}, engine, target, source, grouping, reducers...);
        all->check();
        return all->states.finish(options.label, execution_of(engine), options.workspace, target);
      }
    }
    if constexpr (!RequiresFinite<Fusion>) {
      const auto& cells = made(source);
      const auto& field = as_field(cells);
      const auto plan = grouping.plan(field, grouping.propose(field, false), false);
      const auto fused = bind_grouped<Execution, G>(field, reducers...);
      Lease<Execution> lease(execution_of(engine), options.workspace);
      const auto results = target.open(execution_of(engine), lease.arenas(), plan.shape);
      if constexpr (Target::keeps) check_apart(results, field, plan.partition);
      run_groups(options.label, engine, lease.arenas(), field, fused, plan.partition,
                 sink_for<State, ChoosesEmpty<G>>(target, results, choice_when_empty(grouping)));
      target.close(options.label, execution_of(engine), lease);
    }
  }

  /// Brings this rank's states to the host, and starts to merge them with those of any other ranks. The
  /// target is checked but not written, so an output may overlap the cells.
  template <class Target>
  static auto cross(const Options& options, const Delivery& delivery, const Engine& engine, Target& target,
                    const Source& source, const G& grouping, const Reducers&... reducers) {
    const Ranks ranks = ranks_crossed(options, source);
    check_may_cross(options.label, ranks);
    const Transport* const transport = transport_of(ranks);
    const bool crossing = transport != nullptr;
    Share<decltype(OwnPlan::shape)> share{owner_in(ranks), crossing, crossing};
    share.propose(source, grouping, reducers...);
    share.attempt([&] { delivery.sign(share.agreement.signature, ranks); });
    // A lattice spans the cells of all ranks. With any other partition, a rank need not wait to read its own.
    if (crossing && is_lattice<decltype(OwnPlan::partition)>) {
      agree(*transport, share.agreement, share.states.failure);
      share.states.compared = true;
    }
    share.reduce(options, engine, target, Target::keeps && delivery.reaches(ranks), grouping);
    return send_groups(options.label, ranks, delivery, std::move(share.states), !Target::keeps);
  }

  /// This rank's states alone, with any error kept in them.
  static auto own_states(const Options& options, const Source& source, const G& grouping,
                         const Reducers&... reducers) {
    Share<host::Shape> share{owner_in(ranks_of_call(options, source)), Across, true};
    share.propose(source, grouping, reducers...);
    Tables unopened;
    share.reduce(options, Place::choose(options.instance), unopened, false, grouping);
    return std::move(share.states);
  }

 private:
  using State = typename Fusion::state_type;
  using OwnPlan = decltype(std::declval<const G&>().plan(std::declval<const F&>(), Agreement{}, true));

  static constexpr bool may_cross = Across || (PiecewiseField<F> && G::crosses == Crossing::as_any_call);

  static Ranks ranks_crossed(const Options& options, const Source& source) {
    return may_cross ? ranks_of_call(options, source) : Ranks();
  }

  static void check_may_cross(const std::string& label, const Ranks& ranks) {
    check_stateless<Portable<Fusion, Domain>, Across && !PiecewiseField<F>>(label, ranks);
  }

  friend StartedGroups<GroupedCall>;

  /// The steps by which one rank gets a portable state for every output.
  template <class Shape>
  struct Share {
    /// Not every reducer has one, so a call within a rank must not name it.
    using Merging = Portable<Fusion, Domain>;

    int owner;
    /// Whether the outputs are numbered as those of all ranks.
    bool crossing;
    bool keeps_errors;
    std::optional<F> field{};
    std::optional<Fusion> fused{};
    Agreement agreement{};
    GroupStates<Merging, ChoosesEmpty<G>, Shape> states{};

    template <class Work>
    void attempt(const Work& work) {
      if (!keeps_errors) return work();
      if (!states.failure) states.failure.attempt(owner, work);
    }

    void propose(const Source& source, const G& grouping, const Reducers&... reducers) {
      attempt([&] {
        fused.emplace(bind_grouped<Execution, G>(field.emplace(as_field(made(source))), reducers...));
        agreement = grouping.propose(*field, crossing);
        states.reducers = std::make_shared<const Merging>(portable<Domain>(*fused));
        states.requires_finite = RequiresFinite<Fusion>;
        states.empty = choice_when_empty(grouping);
        agreement.signature.sign(
            sign_reducers<typename F::value_type, Reducers...>(*states.reducers, states.reducers->identity())
                .hash);
        agreement.signature.sign(ChoosesEmpty<G> ? 1 + static_cast<std::uint64_t>(states.empty) : 0);
      });
    }

    template <class Target>
    void reduce(const Options& options, const Engine& engine, Target& target, bool checks_target,
                const G& grouping) {
      if (states.failure) return;
      states.signature = agreement.signature;
      states.position = agreement.position;
      const auto plan = grouping.plan(*field, agreement, crossing);
      states.shape = plan.shape;
      if constexpr (!std::is_same_v<Shape, host::Shape>)
        states.mesh = std::make_shared<std::remove_cvref_t<decltype(field->mesh())>>(field->mesh());
      const auto make_table = [&] { states.table = state_table(*states.reducers, plan.partition.outputs()); };
      // Once the ranks have compared their tables, each must send its own even after an error.
      states.compared ? make_table() : attempt(make_table);
      attempt([&] {
        Lease<Execution> lease(execution_of(engine), options.workspace);
        decltype(target.open(execution_of(engine), lease.arenas(), plan.shape)) results{};
        if (checks_target) results = target.open(execution_of(engine), lease.arenas(), plan.shape);
        fill_table(options.label, engine, lease.arenas(), plan,
                   sink_for<State, ChoosesEmpty<G>>(target, results, states.empty));
        lease.settle();
      });
    }

    /// The sink is of the type that a call within a rank has, so that the two share their kernels.
    template <class Sink>
    void fill_table(const std::string& label, const Engine& engine, Arenas& arenas, const OwnPlan& plan,
                    [[maybe_unused]] Sink sink) {
      StateTable& table = states.table;
      if constexpr (ExecutionSpace<Engine> && HasExactTotals<Fusion>) {
        std::shared_mutex mutex;
        run_groups(label, engine, arenas, *field, *fused, plan.partition,
                   TableSink{&table, &mutex, owner, Destination<std::byte>::packed(nullptr, plan.shape)});
      } else if constexpr (HasExactTotals<Fusion>) {
        const auto put = [&](std::size_t row, const State& state) {
          as_portable(*fused, state, domain_of(*field), owner,
                      [&](const auto& merged) { table.put(row, 1, &merged); });
        };
        run_groups(label, engine, arenas, *field, *fused, plan.partition,
                   StagedSink<Execution, State, Sink, decltype(put)>(
                       label, engine.execution, arenas, sink, plan.shape, plan.partition.outputs(), put));
        fence(engine.execution, label);
      } else {
        auto* const whole = arenas.shared.template reserve<State>(execution_of(engine), table.rows());
        sink.states = Destination<State>::packed(whole, plan.shape);
        run_groups(label, engine, arenas, *field, *fused, plan.partition, sink);
        fence(execution_of(engine), label);
        if constexpr (std::is_same_v<State, typename Merging::state_type>) {
          table.put(0, table.rows(), whole);
        } else {
          for (std::size_t row = 0; row < table.rows(); ++row) {
            as_portable(*fused, whole[row], domain_of(*field), owner,
                        [&](const auto& merged) { table.put(row, 1, &merged); });
          }
        }
      }
    }
  };
};

}  // namespace blockfold::detail
