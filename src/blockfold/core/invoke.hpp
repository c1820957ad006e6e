#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <blockfold/core/coordinates.hpp>

namespace blockfold::detail {

/// Calls a user's function from code that serves both host and device. nvcc warns when such code calls a
/// plain host lambda; the warning is right only if the kernel runs on a device, so it is kept only there.
template <bool OnHost>
struct Invoke {
  template <class Function, class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION static decltype(auto) call(const Function& function,
                                                         const Arguments&... arguments) {
    return function(arguments...);
  }
};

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
