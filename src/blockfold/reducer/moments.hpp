#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include <blockfold/detail/reducer/scaled_total.hpp>
#include <blockfold/detail/reducer/spread.hpp>
#include <blockfold/reducer/builtin.hpp>
#include <blockfold/reducer/sum.hpp>

namespace blockfold {

/// Gives the arithmetic mean, or on a weighted field the weighted mean. For integer cells the result is a
/// `double`. It is NaN if there are no cells.
struct Mean {
  template <class T>
  static constexpr bool accumulates_in = std::is_floating_point_v<T>;
};

/// Gives the variance. It divides by the number of cells, n, or with `Variance{.sample = true}` by n - 1.
struct Variance {
  template <class T>
  static constexpr bool accumulates_in = std::is_floating_point_v<T>;

  bool sample = false;
};

namespace detail {

/// Whether 2^64 cells could overflow a sum in `N::real`.
template <class N>
inline constexpr bool may_overflow = std::numeric_limits<typename N::value>::max_exponent + 64 >=
                                     std::numeric_limits<typename N::real>::max_exponent;

/// The cheapest total that keeps all that a mean needs.
template <class N, class Real = typename N::real>
using TotalForMean =
    std::conditional_t<WideIntegers<N> && !N::named, IntegerTotal<N, double>,
                       std::conditional_t<may_overflow<N>, ScaledTotal<N, Real, Summand::value>,
                                          Builtin<Sum, Numbers<typename N::element, Real>>>>;

template <class N>
struct Builtin<Mean, N> {
  using Real = typename N::real;
  using Total = TotalForMean<N>;
  struct state_type {
    typename Total::state_type sum;
    std::int64_t count;
  };
  static constexpr bool commutative = true;
  static constexpr bool rounds = Total::rounds;
  static constexpr Hazard hazard = may_overflow<N> ? Hazard::overflow : Hazard::none;

  KOKKOS_FUNCTION static state_type identity() { return {Total::identity(), 0}; }

  KOKKOS_FUNCTION static void merge(state_type& state, const state_type& other) {
    Total::merge(state.sum, other.sum);
    state.count += other.count;
  }

  template <class Position>
  KOKKOS_FORCEINLINE_FUNCTION static void add(state_type& state, const typename N::element& cell,
                                              const Position& position) {
    Total::add(state.sum, cell, position);
    ++state.count;
  }

  template <class Domain>
  KOKKOS_FUNCTION static auto finish(const state_type& state, const Domain& domain) {
    const Scaled<Real> sum{Total::finish(state.sum, domain)};
    return to_result<typename N::real_result>(
        state.count == 0 ? quiet_nan<Real>() : ratio(sum, {static_cast<Real>(state.count)}));
  }
};

template <class N>
struct Builtin<Variance, N> : Spread<N, typename N::real, std::int64_t> {
  using Base = Spread<N, typename N::real, std::int64_t>;
  using typename Base::state_type;

  static constexpr Hazard hazard = Hazard::overflow;

  Variance options;

  bool parameters() const { return options.sample; }

  template <class Position>
  KOKKOS_FORCEINLINE_FUNCTION static void add(state_type& state, const typename N::element& cell,
                                              const Position& /*position*/) {
    auto next = state.sums;
    // Moving the pivot each time the count doubles keeps it near the mean, with no division for most cells.
    if ((next.count & (next.count - 1)) == 0)
      next.move_pivot(next.count == 0 ? N::template read<typename N::real>(cell) : next.mean());
    const auto deviation = Base::deviation(cell, next.pivot);
    next = {next.pivot, next.deviations + deviation, next.squares + deviation * deviation, next.count + 1};
    if ((promises_moderate<Position> && sizeof(typename N::real) >= sizeof(double)) ||
        (state.is_plain() && is_finite(next.squares))) [[likely]] {
      state.sums = next;
    } else {
      state = Base::add_slowly(state, cell, 1);
    }
  }

  template <class Domain>
  KOKKOS_FUNCTION auto finish(const state_type& state, const Domain& /*box*/) const {
    return Base::variance(state, state.sums.count - (options.sample ? 1 : 0));
  }
};

}  // namespace detail
}  // namespace blockfold
