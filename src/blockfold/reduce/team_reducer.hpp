#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/core/tuple.hpp>
#include <blockfold/detail/call/finish.hpp>
#include <blockfold/detail/reducer/bind.hpp>
#include <blockfold/detail/support/contraction.hpp>
#include <blockfold/detail/support/invoke.hpp>
#include <blockfold/detail/team/box_fold.hpp>
#include <blockfold/detail/team/lanes.hpp>

namespace blockfold {
namespace detail {

/// As much of a field as a fold needs, for device code to build.
template <class T, int Rank, class Index, class Function>
struct InlineField {
  using value_type = T;
  using domain_type = Box<Rank, Index>;
  static constexpr int rank = Rank;

  const Box<Rank, Index>& cells;
  const Function& function;

  KOKKOS_FUNCTION const Box<Rank, Index>& box() const { return cells; }

  template <bool OnHost, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION bool load(const Cell& cell, T& value) const {
    value = invoke_at<OnHost, Index>(function, cell, std::make_index_sequence<Rank>{});
    return true;
  }
};

template <class Count>
using Line = Box<1, std::conditional_t<(sizeof(Count) > sizeof(int)), std::int64_t, int>>;

}  // namespace detail

/// Reduces cells of type `T` inside a kernel of your own, which captures it. `team_reducer` makes one. Each
/// call returns the reducer's result, or a `Tuple` of the results if there are several reducers.
template <class T, class Fusion>
class TeamReducer {
  using State = typename Fusion::state_type;
  using Part = typename detail::team::ThreadFold<Fusion>::Part;

 public:
  /// Is for `team_reducer`, which binds the reducers as `fused`.
  explicit TeamReducer(const Fusion& fused) : fused_(fused) {}

  /// Returns the bytes of team scratch to add to your own, for teams of at most `team_size` threads.
  static constexpr std::size_t scratch_bytes(int team_size) {
    return detail::team::scratch_for<Part>(team_size) + detail::team::scratch_for<State>(1);
  }

  /// Reduces with a whole team. Every thread of the team must call this, and each gets the result.
  ///
  /// @param team The team's member handle.
  /// @param box The cells to reduce.
  /// @param function Takes a cell's indices, and returns its value.
  /// @param scratch_level The level of team scratch that has `scratch_bytes` to spare. They are free again
  ///     when the call returns.
  template <class Member, int Rank, class Index, class Function>
  BLOCKFOLD_NO_CONTRACTION KOKKOS_FUNCTION auto operator()(const Member& team, const Box<Rank, Index>& box,
                                                           const Function& function,
                                                           int scratch_level = 0) const {
    namespace engine = detail::team;
    // A copy, so that the team's own allocator does not move on.
    const auto scratch = team.team_scratch(scratch_level);
    auto* const slots = engine::take_scratch<Part>(scratch, team.team_size());
    auto* const shared = engine::take_scratch<State>(scratch, 1);
    if (slots == nullptr || shared == nullptr)
      Kokkos::abort(
          "blockfold::TeamReducer: the team has too little scratch; add scratch_bytes to its policy");
    // Each of a thread's vector lanes runs this code, but only one may take part.
    int lane = -1;
    Kokkos::single(Kokkos::PerThread(team), [&] { lane = team.team_rank(); });

    const engine::Lane<Fusion> own{lane, team.team_size(), 1, slots, shared};
    own.begin(team, fused_);
    Part part = engine::ThreadFold<Fusion>::start(fused_);
    if (lane >= 0) {
      using Field = detail::InlineField<T, Rank, Index, Function>;
      const Field field{box, function};
      engine::BoxFold<false, detail::Traversal::last_fastest, true, Field, Fusion>{
          field, fused_, part, *shared,
          engine::Turns::of<Fusion::commutative>(box.size(), 1, 0, team.team_size(), lane)}
          .take(box, 0, box.size());
    }
    own.end(team, fused_, part);
    team.team_barrier();
    const auto results = finish(*shared, box, typename Fusion::places{});
    team.team_barrier();
    return results;
  }

  /// Reduces `function(i)` for `i` from 0 up to `count` with a whole `team`, in the scratch of
  /// `scratch_level`.
  template <class Member, std::integral Count, class Function>
  KOKKOS_FUNCTION auto operator()(const Member& team, Count count, const Function& function,
                                  int scratch_level = 0) const {
    return (*this)(team, detail::Line<Count>{.end = {count}}, function, scratch_level);
  }

  /// Reduces `function` over `box` on the calling thread alone. It works in any kernel, and needs no scratch.
  template <int Rank, class Index, class Function>
  BLOCKFOLD_NO_CONTRACTION KOKKOS_FUNCTION auto operator()(const Box<Rank, Index>& box,
                                                           const Function& function) const {
    State state = fused_.identity();
    const detail::InlineField<T, Rank, Index, Function> field{box, function};
    for (std::int64_t place = 0; place < box.size();) {
      const auto span = detail::team::walkable(box, place, box.size() - place);
      detail::team::Walk walk(span.box, span.place, 1);
      for (const std::int64_t end = place + span.count; place < end; ++place, walk.advance()) {
        T value{};
        field.template load<false>(walk.cell(), value);
        fused_.add(state, value, place);
      }
    }
    return finish(state, box, typename Fusion::places{});
  }

  /// Reduces `function(i)` for `i` from 0 up to `count` on the calling thread alone.
  template <std::integral Count, class Function>
  KOKKOS_FUNCTION auto operator()(Count count, const Function& function) const {
    return (*this)(detail::Line<Count>{.end = {count}}, function);
  }

 private:
  template <class Domain, std::size_t... I>
  KOKKOS_FUNCTION auto finish(const State& state, const Domain& box,
                              std::index_sequence<I...> /*all*/) const {
    if constexpr (sizeof...(I) == 1) {
      return detail::item<0>(fused_.parts).finish(detail::item<0>(state), box);
    } else {
      return detail::Collect<false>{}(detail::item<I>(fused_.parts).finish(detail::item<I>(state), box)...);
    }
  }

  Fusion fused_;
};

/// Returns a `TeamReducer` that applies the `reducers` to cells of type `T`. Call it on the host.
template <class T, class... Reducers>
auto team_reducer(const Reducers&... reducers) {
  const Box<1> any;
  const detail::Binder<false, Box<1>> binder{any};
  const auto fused = detail::fuse(binder.template to<T>(reducers)...);
  using Fusion = std::remove_const_t<decltype(fused)>;
  static_assert(
      !detail::NeedsACell<Fusion>,
      "blockfold::team_reducer: a predicate, Difference or Quotient needs with_identity or with_initial");
  static_assert(!detail::RequiresFinite<Fusion>,
                "blockfold::team_reducer: a kernel cannot throw, so use Health in place of require_finite");
  static_assert(!detail::any_leaf<detail::NeedsDomain, Fusion>(),
                "blockfold::team_reducer: it has no Fingerprint, so use reduce with a grouping");
  return TeamReducer<T, Fusion>(fused);
}

}  // namespace blockfold
