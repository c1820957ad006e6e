#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include <blockfold/core/ranks.hpp>
#include <blockfold/detail/call/finish.hpp>
#include <blockfold/detail/call/plan.hpp>
#include <blockfold/detail/ranks/collective.hpp>
#include <blockfold/detail/ranks/failure.hpp>
#include <blockfold/detail/reducer/parameters.hpp>
#include <blockfold/detail/reducer/portable.hpp>

// One field's share of a reduction, and how the shares of all ranks come together.

namespace blockfold::detail {

/// A function that returns the field, so that an error in making it happens inside the call.
template <class Source>
concept FieldMaker =
    !FieldLike<Source> && requires(const Source& make) { requires FieldLike<decltype(make())>; };

template <class Source>
decltype(auto) made(const Source& source) {
  if constexpr (FieldMaker<Source>) {
    return source();
  } else {
    return source;
  }
}

template <class Source>
using Made = std::remove_cvref_t<decltype(made(std::declval<const Source&>()))>;

template <class Fusion>
struct Partial {
  struct Data {
    typename Fusion::state_type state;
    Failure failure;
  };

  Fusion reducers;
  Data data;

  void merge(Data& into, const Data& later) const {
    into.failure.merge(later.failure);
    if (!into.failure)
      into.failure.attempt(Failure::unknown_rank, [&] { reducers.merge(into.state, later.state); });
  }

  Signature parameters() const { return sign_parameters(reducers, data.state); }
};

template <class Domain, class Fusion>
auto make_partial(const Fusion& fused) {
  const auto reducers = portable<Domain>(fused);
  return Partial<Portable<Fusion, Domain>>{reducers, {reducers.identity(), {}}};
}

/// Reduces this rank's cells. If `keep_errors`, what that throws is kept in the result.
template <class Instance, bool Across, class Source, class... Reducers>
auto reduce_here(const CallOptions<Instance, Across>& options, const Ranks& ranks, bool keep_errors,
                 const Source& source, const Reducers&... reducers) {
  using F = FieldOf<Made<Source>>;
  using Place = Placement<F, Instance>;
  using Domain = typename F::domain_type;
  auto partial = make_partial<Domain>(bind_all<typename Place::execution, F, false>(Domain{}, reducers...));
  const int rank = owner_in(ranks);
  const auto work = [&] {
    const auto& cells = made(source);
    const auto& field = as_field(cells);
    const auto fused = bind_all<typename Place::execution, F>(domain_of(field), reducers...);
    const auto state =
        state_on_host(options.label, Place::choose(options.instance), options.workspace, field, fused);
    store_portable(fused, state, domain_of(field), rank, partial.data.state);
  };
  if (keep_errors) {
    partial.data.failure.attempt(rank, work);
  } else {
    work();
  }
  return partial;
}

/// The ranks that a call names, or else those of its mesh.
template <class Instance, bool Across, class Source>
Ranks ranks_of_call([[maybe_unused]] const CallOptions<Instance, Across>& options,
                    [[maybe_unused]] const Source& source) {
  if constexpr (Across) {
    return *options.ranks;
  } else if constexpr (requires { source.mesh().ranks(); }) {
    return source.mesh().ranks();
  } else {
    return {};
  }
}

/// A predicate's own data might differ between ranks. If the call names them that is a compile error.
template <class Fusion, bool Named>
void check_stateless(const std::string& label, const Ranks& ranks) {
  constexpr bool stateless = !any_leaf<HasState, Fusion>();
  static_assert(
      stateless || !Named,
      "blockfold::reduce: a predicate must be stateless to cross ranks, so it cannot capture anything");
  if (!stateless && transport_of(ranks) != nullptr) {
    fail("reduce",
         in_call(label) +
             "a predicate must be stateless to cross the mesh's ranks, so it cannot capture anything");
  }
}

/// Of the reducers of a call: their types as the caller wrote them, the type of the cells, and their
/// parameters.
template <class Cell, class... Requests, class Fusion>
Signature sign_reducers(const Fusion& fused, const typename Fusion::state_type& state) {
  static const Signature types = [] {
    Signature names;
    names.sign(typeid(void(Cell*, Requests * ...)).name());
    names.sign(sizeof(typename Fusion::state_type));
    return names;
  }();
  Signature signature = sign_parameters(fused, state);
  signature.sign(types.hash);
  return signature;
}

/// Throws what only the shares of all ranks together can show.
template <class Fusion>
void check_merged(const std::string& label, const Partial<Fusion>& all) {
  check_finite(label, all.reducers, all.data.state, NoDomain{});
  check_not_empty(all.reducers, all.data.state,
                  [&] { return in_call(label) + "no rank has a cell that is not masked"; });
}

/// The merged shares of all the call's ranks.
template <class Instance, bool Across, class Source, class... Reducers>
auto reduce_across(const CallOptions<Instance, Across>& options, const Source& source,
                   const Reducers&... reducers) {
  const Ranks ranks = ranks_of_call(options, source);
  const Transport* const transport = transport_of(ranks);
  using Result = decltype(reduce_here(options, ranks, true, source, reducers...));
  check_stateless<decltype(Result::reducers), Across && !PiecewiseField<FieldOf<Made<Source>>>>(options.label,
                                                                                                ranks);
  Result partial = reduce_here(options, ranks, transport != nullptr, source, reducers...);
  auto& [state, failure] = partial.data;
  if (transport != nullptr) {
    merge_state(
        *transport, std::as_writable_bytes(std::span(&state, 1)), merge_bytes<decltype(partial.reducers)>,
        &partial.reducers, failure,
        sign_reducers<typename FieldOf<Made<Source>>::value_type, Reducers...>(partial.reducers, state));
  }
  check_merged(options.label, partial);
  return partial;
}

}  // namespace blockfold::detail
