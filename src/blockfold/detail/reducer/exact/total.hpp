#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <blockfold/detail/reducer/exact/long_accumulator.hpp>
#include <blockfold/detail/reducer/leaves.hpp>
#include <blockfold/detail/reducer/terms.hpp>
#include <blockfold/detail/support/indices.hpp>

namespace blockfold::detail {

/// The part that every exact reducer is made of: the sum of some terms, with no rounding.
template <class Terms>
struct ExactTotal {
  using state_type = LongAccumulator<Terms::degree>;
  static constexpr bool commutative = true;
  static constexpr bool rounds = false;

  KOKKOS_FUNCTION static state_type identity() { return {}; }
  KOKKOS_FUNCTION static void merge(state_type& total, const state_type& other) { total.add(other); }

  template <class T>
  KOKKOS_FUNCTION static void add(state_type& total, const T& cell, std::int64_t /*position*/) {
    Terms::template add<false>(total, cell);
  }

  template <class Domain>
  KOKKOS_FUNCTION static const state_type& finish(const state_type& total, const Domain& /*domain*/) {
    return total;  // NOLINT(bugprone-return-const-ref-from-parameter): a formula takes it at once.
  }
};

template <class Reducer>
inline constexpr bool is_exact_total = false;

template <class Terms>
inline constexpr bool is_exact_total<ExactTotal<Terms>> = true;

template <class Leaf>
using IsExactTotal = std::bool_constant<is_exact_total<Leaf>>;

template <class Reducer>
concept HasExactTotals = any_leaf<IsExactTotal, Reducer>();

/// An exact total has no parameters, so two of one type that see the same cells reach the same state: a sum,
/// a mean and a variance all have the total of the values. This is the index of the first of the `Leaves`
/// that equals the one at `Index` in that way. Only that first one needs the cells.
template <std::size_t Index, class Leaf, class... Leaves>
inline constexpr std::size_t original_of =
    is_exact_total<typename Leaf::type>
        ? first_of({(std::is_same_v<typename Leaf::projections, typename Leaves::projections> &&
                     std::is_same_v<typename Leaf::type, typename Leaves::type>)...})
        : Index;

}  // namespace blockfold::detail
