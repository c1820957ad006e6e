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

/// Reduces the cells of a field with all the reducers, in one pass. A quantile may take more passes. On a
/// mesh that was built with ranks the call is collective, and every rank gets the same bits.
///
/// @param field     A Kokkos View, a block, a mesh array, or what `field`, `map`, `where` or `weighted`
///                  returns.
/// @param reducers  One or more reducers, such as `Sum{}`, `ArgMax{}` or `exact(Mean{})`.
/// @return The reducer's result, or a `std::tuple` of the results if there are several reducers.
template <class Field, class... Reducers>
  requires(!detail::CallOption<Field>)
auto reduce(const Field& field, const Reducers&... reducers) {
  return detail::make_call<detail::ReduceCallFor<Reducers...>>(field, reducers...);
}

/// Reduces each group of a field's cells to a result of its own, in one pass.
///
/// @param field     A Kokkos View, a block, a mesh array, or what `field`, `map`, `where` or `weighted`
///                  returns.
/// @param grouping  Says which cells share a result, such as `keep_axes(0)` or `bins(keys, edges)`.
/// @param reducers  One or more reducers, such as `Sum{}`, `ArgMax{}` or `exact(Mean{})`.
/// @return A `Table` on the host, or a `std::tuple` of tables if there are several reducers.
template <class Field, detail::Grouping Grouping, class... Reducers>
  requires(!detail::CallOption<Field>)
auto reduce(const Field& field, const Grouping& grouping, const Reducers&... reducers) {
  return detail::make_call<detail::ReduceCallFor<Reducers...>>(field, grouping, reducers...);
}

/// Reduces a field with options: `reduce(options..., field, [grouping], reducers...)`.
///
/// @param option  The first option. The options may come in any order, and each is one of these:
///                - a string, which names the kernel in Kokkos Tools;
///                - an execution space instance to run on, which is the only one that is fenced;
///                - a `Workspace` to take scratch from, in place of the library's pool;
///                - `Ranks`, which makes the call collective over those processes;
///                - `Root{rank}`, which gives the result to that rank alone.
/// @param rest    Any further options, then the field, an optional grouping, and one or more reducers.
/// @return What the call returns without options. With a `Root`, that is inside a `std::optional`, which is
///         empty on the other ranks.
template <detail::CallOption Option, class... Rest>
auto reduce(Option&& option, Rest&&... rest) {
  return detail::make_call<detail::ReduceCallFor<Rest...>>(option, rest...);
}

}  // namespace blockfold
