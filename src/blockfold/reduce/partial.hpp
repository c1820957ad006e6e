#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include <blockfold/core/ranks.hpp>
#include <blockfold/core/trouble.hpp>
#include <blockfold/reduce/finish.hpp>
#include <blockfold/reduce/plan.hpp>
#include <blockfold/reducer/portable.hpp>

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
  /// All that crosses ranks.
  struct Data {
    typename Fusion::state_type state;
    Trouble trouble;
  };

  Fusion reducers;
  Data data;

  void merge(Data& into, const Data& later) const {
    into.trouble.merge(later.trouble);
    if (!into.trouble)
      into.trouble.attempt(Trouble::unknown_rank, [&] { reducers.merge(into.state, later.state); });
  }

  /// One collective, after which every rank has the same data, or throws the same error.
  void merge_across(const Transport* transport) {
    const auto merge_bytes = [](const void* self, const void* earlier, void* later) noexcept {
      Data left;
      Data right;
      std::memcpy(&left, earlier, sizeof left);
      std::memcpy(&right, later, sizeof right);
      static_cast<const Partial*>(self)->merge(left, right);
      std::memcpy(later, &left, sizeof left);
    };
    if (transport != nullptr)
      transport->merge_all(std::as_writable_bytes(std::span(&data, 1)), {merge_bytes, this});
    data.trouble.throw_if_any();
  }
};

template <class Domain, std::size_t... I, class... Reducers>
auto make_partial(const FusedReducers<std::index_sequence<I...>, Reducers...>& fused) {
  const auto reducers = fuse(portable<Domain>(item<I>(fused.parts))...);
  return Partial<std::remove_const_t<decltype(reducers)>>{reducers,
                                                          {{{item<I>(reducers.parts).identity()}...}, {}}};
}

template <std::size_t... I, class... Reducers, class State, class Domain, class Portable>
void store_portable(const FusedReducers<std::index_sequence<I...>, Reducers...>& fused, const State& state,
                    const Domain& domain, int rank, Portable& into) {
  ((item<I>(into) = portable_state(item<I>(fused.parts), item<I>(state), domain, rank)), ...);
}

/// Reduces this rank's cells. If `keep_errors`, what that throws is kept in the result.
template <class Instance, bool Across, class Source, class... Reducers>
auto reduce_here(const CallOptions<Instance, Across>& options, const Ranks& ranks, bool keep_errors,
                 const Source& source, const Reducers&... reducers) {
  using F = FieldOf<Made<Source>>;
  using Place = Placement<F, Instance>;
  using Domain = typename F::domain_type;
  auto partial = make_partial<Domain>(bind_all<typename Place::execution, F>(Domain{}, reducers...));
  const int rank = ranks.size() > 1 ? ranks.rank() : Trouble::unknown_rank;
  const auto work = [&] {
    const auto& cells = made(source);
    const auto& field = as_field(cells);
    const auto fused = bind_all<typename Place::execution, F>(domain_of(field), reducers...);
    const auto state =
        state_on_host(options.label, Place::choose(options.instance), options.workspace, field, fused);
    store_portable(fused, state, domain_of(field), rank, partial.data.state);
  };
  if (keep_errors) {
    partial.data.trouble.attempt(rank, work);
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

template <bool Strict, class Sequence, class... Reducers>
constexpr bool all_stateless(const FusedReducers<Sequence, Reducers...>* /*fused*/) {
  return (is_stateless<Reducers, Strict>() && ...);
}

/// The merged shares of all the call's ranks.
template <class Instance, bool Across, class Source, class... Reducers>
auto reduce_across(const CallOptions<Instance, Across>& options, const Source& source,
                   const Reducers&... reducers) {
  const Ranks ranks = ranks_of_call(options, source);
  const Transport* const transport = transport_of(ranks);
  using Result = decltype(reduce_here(options, ranks, true, source, reducers...));
  constexpr bool stateless = all_stateless<false>(static_cast<const decltype(Result::reducers)*>(nullptr));
  static_assert(
      stateless || !Across || PiecewiseField<FieldOf<Made<Source>>>,
      "blockfold::reduce: a predicate must be stateless to cross ranks, so it cannot capture anything");
  if (!stateless && transport != nullptr) {
    fail("reduce", in_call(options.label) +
                       "a predicate must be stateless to cross the mesh's ranks, so it "
                       "cannot capture anything");
  }
  Result partial = reduce_here(options, ranks, transport != nullptr, source, reducers...);
  partial.merge_across(transport);
  check_not_empty(partial.reducers, partial.data.state,
                  [&] { return in_call(options.label) + "no rank has a cell that is not masked"; });
  return partial;
}

}  // namespace blockfold::detail
