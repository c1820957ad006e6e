#pragma once

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <blockfold/detail/call/grouped.hpp>
#include <blockfold/detail/ranks/placement.hpp>

namespace blockfold::detail {

/// `GroupedCall::cross` for a call that may have stages. A lattice's outputs depend on every rank's box, for
/// which a started call cannot wait. So it reduces the cells into the outputs of its own box, and moves those
/// to their places in a later stage. Only if the ranks' origin decides which cells share an output does it
/// leave the reading to that stage too.
template <class Call>
struct StartedGroups {
  using Options = typename Call::Options;
  using Engine = typename Call::Engine;

  /// `make_target` must own what the target refers to.
  template <class MakeTarget, class Source, class G, class... Reducers>
  static auto cross(const Options& options, const Delivery& delivery, const Engine& engine,
                    const MakeTarget& make_target, const Source& source, const G& grouping,
                    const Reducers&... reducers) {
    if constexpr (Call::may_cross && is_lattice<Partition>) {
      const Ranks ranks = Call::ranks_crossed(options, source);
      if (delivery.stages != nullptr && transport_of(ranks) != nullptr) {
        Call::check_may_cross(options.label, ranks);
        const auto share = std::make_shared<Share>(Share{owner_in(ranks), true, true});
        share->propose(source, grouping, reducers...);
        return start(options, ranks, delivery, engine, make_target, grouping, share);
      }
    }
    auto target = make_target();
    return Call::cross(options, delivery, engine, target, source, grouping, reducers...);
  }

 private:
  using Partition = decltype(Call::OwnPlan::partition);
  using Share = typename Call::template Share<decltype(Call::OwnPlan::shape)>;

  template <class MakeTarget, class G>
  static auto start(const Options& options, const Ranks& ranks, const Delivery& delivery,
                    const Engine& engine, const MakeTarget& make_target, const G& grouping,
                    const std::shared_ptr<Share>& share) {
    share->attempt([&] { delivery.sign(share->agreement.signature, ranks); });
    std::optional<Partition> own;
    if (!share->states.failure && !share->agreement.needs_origin) {
      auto unopened = make_target();
      share->reduce(options, engine, unopened, false, grouping);
      own = grouping.plan(*share->field, share->agreement, true).partition;
    }
    agree(*transport_of(ranks), share->agreement, share->states.failure, delivery.stages);

    auto all = std::make_shared<CrossingGroups<decltype(share->states)>>(options.label, ranks, delivery);
    delivery.stages->add([all, share, own, engine, make_target, grouping, instance = options.instance] {
      auto target = make_target();
      constexpr bool keeps = decltype(target)::keeps;
      share->states.compared = true;
      if (own) {
        place(*share, *own, grouping);
        if (keeps && all->receives()) check_target(*share, engine, target);
      } else {
        share->reduce(Options{all->label, instance, nullptr}, engine, target, keeps && all->receives(),
                      grouping);
      }
      all->send(std::move(share->states), !keeps);
    });
    return all;
  }

  template <class G>
  static void place(Share& share, const Partition& own, const G& grouping) {
    const auto [whole, shape] = grouping.plan(*share.field, share.agreement, true);
    Placing placing{own.shape(), whole.shape(), {}};
    for (int axis = 0; axis < Call::F::rank; ++axis)
      placing.offset[axis] = (own.origin[axis] - whole.origin[axis]) / whole.window[axis];
    auto& states = share.states;
    states.shape = shape;
    if (placing.is_identity()) return;
    auto state = states.reducers->identity();
    StateTable table = state_table(*states.reducers, whole.outputs());
    place_rows(states.table, placing, &state, table);
    states.table = std::move(table);
  }

  template <class Target>
  static void check_target(Share& share, const Engine& engine, Target& target) {
    share.attempt([&] {
      const Lease<typename Call::Execution> lease(execution_of(engine), nullptr);
      target.open(execution_of(engine), lease.arenas(), share.states.shape);
    });
  }
};

}  // namespace blockfold::detail
