#pragma once

#include <cstdint>
#include <type_traits>

#include <blockfold/detail/reducer/integers.hpp>
#include <blockfold/reducer/builtin.hpp>

namespace blockfold {

/// Gives the sum of the cells, or on a weighted field the sum of each value times its weight. A sum of signed
/// integers must fit in 64 bits, and one of unsigned integers wraps.
struct Sum {
  template <class>
  static constexpr bool accumulates_in = true;
};

/// Gives the number of cells that are not masked, as a `std::int64_t`. The cells may be of any type.
struct Count {};

namespace detail {

/// The rest of a reducer whose state is one running total.
template <class Total, class Result>
struct Totalling {
  using state_type = Total;
  static constexpr bool commutative = true;
  static constexpr bool rounds = !std::is_integral_v<Total>;

  KOKKOS_FUNCTION static Total identity() { return Total{}; }
  KOKKOS_FUNCTION static void merge(Total& total, Total later) { total = plus(total, later); }

  template <class Domain>
  KOKKOS_FUNCTION static Result finish(Total total, const Domain& /*box*/) {
    return to_result<Result>(total);
  }
};

template <class N>
struct Builtin<Sum, N> : Totalling<typename N::sum, typename N::sum_result> {
  KOKKOS_FUNCTION static void add(typename N::sum& total, const typename N::element& cell,
                                  std::int64_t /*position*/) {
    total = plus(total, N::template read<typename N::sum>(cell));
  }
};

template <class N>
  requires SignedInteger<typename N::sum>
struct Builtin<Sum, N> : IntegerTotal<N, typename N::sum> {};

struct Counting : Totalling<std::int64_t, std::int64_t> {
  template <class T>
  KOKKOS_FUNCTION static void add(std::int64_t& count, const T& /*cell*/, std::int64_t /*position*/) {
    ++count;
  }
};

}  // namespace detail
}  // namespace blockfold
