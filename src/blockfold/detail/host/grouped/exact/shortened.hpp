#pragma once

#include <cstddef>
#include <utility>

#include <blockfold/detail/host/grouped/exact/split.hpp>
#include <blockfold/detail/reducer/exact/formulas.hpp>

// Most formulas only round their totals. Those can be finished from each total's leading bits, with no
// `LongAccumulator` built for an output.

namespace blockfold::detail::host {

/// Stands for an exact total in a reducer that is only finished.
struct ShortenedTotal {
  using state_type = ShortTotal;
  static constexpr bool commutative = true;
  static constexpr bool rounds = false;

  template <class Domain>
  KOKKOS_FUNCTION static ShortTotal finish(const ShortTotal& total, const Domain& /*domain*/) {
    return total;
  }
};

template <class Reducer>
concept HasFormula = requires(const Reducer& reducer) { reducer.formula; };

template <class Reducer>
concept RoundsItsTotals = requires { requires decltype(Reducer::formula)::rounds_totals; };

/// `Rounded` says whether the reducer's own result is only rounded.
template <class Reducer, bool Rounded = false>
constexpr bool may_shorten() {
  if constexpr (!HasExactTotals<Reducer>) {
    return true;
  } else if constexpr (IsProjected<Reducer>) {
    return may_shorten<typename Reducer::inner_type, Rounded>();
  } else if constexpr (IsReplicated<Reducer>) {
    return tables_of<Reducer> > 0 && may_shorten<decltype(Reducer::element)>();
  } else if constexpr (IsFused<Reducer>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (may_shorten<PartOf<Reducer, I>, RoundsItsTotals<Reducer>>() && ...);
    }(typename Reducer::places{});
  } else {
    return Rounded;
  }
}

/// A reducer of the same shape and results, which takes no cells.
template <class Reducer>
auto shortened([[maybe_unused]] const Reducer& reducer) {
  if constexpr (!HasExactTotals<Reducer>) {
    return reducer;
  } else if constexpr (IsProjected<Reducer>) {
    return shortened(reducer.inner());
  } else if constexpr (IsReplicated<Reducer>) {
    return Replicated<decltype(shortened(reducer.element)), Reducer::count>{shortened(reducer.element)};
  } else if constexpr (IsFused<Reducer>) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      if constexpr (HasFormula<Reducer>) {
        return derive(reducer.formula, shortened(item<I>(reducer.parts))...);
      } else {
        return fuse(shortened(item<I>(reducer.parts))...);
      }
    }(typename Reducer::places{});
  } else {
    return ShortenedTotal{};
  }
}

}  // namespace blockfold::detail::host
