#pragma once

#include <string>
#include <type_traits>

#include <blockfold/detail/call/finish.hpp>
#include <blockfold/detail/call/grouped.hpp>
#include <blockfold/detail/call/partial.hpp>
#include <blockfold/detail/call/plan.hpp>
#include <blockfold/detail/quantile/calls.hpp>

namespace blockfold {
namespace detail {

struct ReduceCall {
  static constexpr const char* name = "reduce";

  template <class Instance, bool Across, class Source, Grouping G, class... Reducers>
  static auto run([[maybe_unused]] const CallOptions<Instance, Across>& options,
                  [[maybe_unused]] const Source& source, [[maybe_unused]] const G& grouping,
                  [[maybe_unused]] const Reducers&... reducers) {
    if constexpr (check_grouped<Instance, Across, std::conditional_t<Across, Made<Source>, Source>, G,
                                Reducers...>()) {
      using Call = GroupedCall<Instance, Across, Source, G, Reducers...>;
      typename Call::Tables target;
      Call::run(options, target, source, grouping, reducers...);
      return target.results();
    } else {
      return 0;
    }
  }

  template <class Instance, bool Across, class Source, class... Reducers>
  static auto run(const CallOptions<Instance, Across>& options, const Source& source,
                  const Reducers&... reducers) {
    using Cells = std::conditional_t<Across, Made<Source>, Source>;
    if constexpr (!check_reduction<Instance, Cells, Reducers...>()) {
      return 0;
    } else if constexpr (Across || PiecewiseField<FieldOf<Cells>>) {
      const auto engine = Placement<FieldOf<Cells>, Instance>::choose(options.instance);
      const auto all = reduce_across(options, source, reducers...);
      return finish_all(options.label, execution_of(engine), all.reducers, all.data.state, NoDomain{});
    } else {
      using Place = Placement<FieldOf<Source>, Instance>;
      const auto& field = as_field(source);
      const auto engine = Place::choose(options.instance);
      const auto fused = bind_all<typename Place::execution, FieldOf<Source>>(field.box(), reducers...);
      const auto state = state_on_host(options.label, engine, options.workspace, field, fused);
      check_not_empty(fused, state, [&] {
        return in_call(options.label) + field.name() + " is " + to_string(field.box()) +
               (field.box().empty() ? "" : " with every cell masked");
      });
      check_finite(options.label, fused, state, field.box());
      return finish_all(options.label, execution_of(engine), fused, state, field.box());
    }
  }
};

template <class... Arguments>
using ReduceCallFor =
    std::conditional_t<quantile::AnyWanted<Arguments...>, quantile::ReduceInPasses<ReduceCall>, ReduceCall>;

}  // namespace detail

/// `reduce([label], [instance], [workspace], [ranks], [root], field, [grouping], reducers...)` reduces a
/// block, a View or a field in one pass. It returns the result, or a `std::tuple` of them if there are
/// several reducers. With a grouping, each result is a `Table`. With `ranks`, or on a mesh that has them, it
/// is collective and every rank gets the same bits. With a `Root` the result is a `std::optional`, which only
/// that rank has.
template <class... Arguments>
auto reduce(Arguments&&... arguments) {
  return detail::make_call<detail::ReduceCallFor<Arguments...>>(arguments...);
}

}  // namespace blockfold
