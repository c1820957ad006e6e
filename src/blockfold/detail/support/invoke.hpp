#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <blockfold/core/coordinates.hpp>

// When device code calls a host function, such as std::plus, nvcc only warns, and then leaves the call out.
// Between these two that is an error.
#ifdef __NVCC__
#define BLOCKFOLD_BEGIN_USER_CALLS _Pragma("nv_diagnostic push") _Pragma("nv_diag_error 20011, 20013, 20014")
#define BLOCKFOLD_END_USER_CALLS _Pragma("nv_diagnostic pop")
#else
#define BLOCKFOLD_BEGIN_USER_CALLS
#define BLOCKFOLD_END_USER_CALLS
#endif

namespace blockfold::detail {

BLOCKFOLD_BEGIN_USER_CALLS

/// Calls a user's function from code that serves both host and device. A plain host lambda is fine if
/// `OnHost`.
template <bool OnHost>
struct Invoke {
  template <class Function, class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION static decltype(auto) call(const Function& function,
                                                         const Arguments&... arguments) {
    return function(arguments...);
  }
};

BLOCKFOLD_END_USER_CALLS

#ifdef __NVCC__
template <>
struct Invoke<true> {
#pragma nv_exec_check_disable
  template <class Function, class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION static decltype(auto) call(const Function& function,
                                                         const Arguments&... arguments) {
    return function(arguments...);
  }
};
#endif

template <bool OnHost, class Index, class Function, class Cell, std::size_t... Axis>
KOKKOS_FORCEINLINE_FUNCTION decltype(auto) invoke_at(const Function& function, const Cell& cell,
                                                     std::index_sequence<Axis...> /*axes*/) {
  return Invoke<OnHost>::call(function, static_cast<Index>(cell[Axis])...);
}

template <class T, std::size_t>
using Repeated = T;

template <class Function, class Index, std::size_t... Axis>
auto index_call(std::index_sequence<Axis...>)
    -> std::invoke_result<const Function&, const Repeated<Index, Axis>&...>;

/// Has a member `type`, the result, if `Function` can be called with `Rank` indices.
template <class Function, int Rank, class Index>
using IndexCall = decltype(index_call<Function, Index>(std::make_index_sequence<Rank>{}));

template <class Function, int Rank, class Index>
concept TakesIndices = requires { typename IndexCall<Function, Rank, Index>::type; };

}  // namespace blockfold::detail
