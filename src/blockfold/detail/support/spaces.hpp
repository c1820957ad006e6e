#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <functional>
#include <string>
#include <type_traits>

namespace blockfold::detail {

template <class T>
concept ExecutionSpace = Kokkos::is_execution_space<T>::value;

template <class Execution, class Memory>
inline constexpr bool can_access = Kokkos::SpaceAccessibility<Execution, Memory>::accessible;

template <class Execution>
inline constexpr bool runs_on_host = can_access<Execution, Kokkos::HostSpace>;

/// For a policy. Without it a large kernel may go through constant memory, where the host waits for the one
/// before.
using NoWaiting = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

/// Where a copy between two memory spaces runs: on the device if either is on it.
template <class Memory, class Other>
using TransferSpace = std::conditional_t<runs_on_host<typename Memory::execution_space>,
                                         typename Other::execution_space, typename Memory::execution_space>;

/// For a View that is not initialised. Without the instance, Kokkos would fence the default one to label
/// device memory.
template <class Memory, class Execution>
auto uninitialised([[maybe_unused]] const Execution& execution, const std::string& label) {
  if constexpr (std::is_same_v<Memory, typename Execution::memory_space>) {
    return Kokkos::view_alloc(execution, Kokkos::WithoutInitializing, label);
  } else {
    return Kokkos::view_alloc(Kokkos::WithoutInitializing, label);
  }
}

/// Equal for instances that can use each other's device memory.
template <class Execution>
std::size_t device_of([[maybe_unused]] const Execution& execution) {
  if constexpr (requires { execution.cuda_device(); }) {
    return static_cast<std::size_t>(execution.cuda_device());
  } else if constexpr (requires { execution.hip_device(); }) {
    return static_cast<std::size_t>(execution.hip_device());
  } else if constexpr (requires { execution.sycl_queue(); }) {
    // Memory belongs to a device within a context. Each hash is that of the runtime's one object for it.
    const auto hash = []<class T>(const T& object) { return std::hash<T>{}(object); };
    return hash(execution.sycl_queue().get_device()) ^ (hash(execution.sycl_queue().get_context()) << 16U);
  } else {
    return 0;
  }
}

/// True for the host backends whose launches return only when the work is done.
template <class Execution>
inline constexpr bool is_synchronous = false;

#ifdef KOKKOS_ENABLE_SERIAL
template <>
inline constexpr bool is_synchronous<Kokkos::Serial> = true;
#endif
#ifdef KOKKOS_ENABLE_OPENMP
template <>
inline constexpr bool is_synchronous<Kokkos::OpenMP> = true;
#endif
#ifdef KOKKOS_ENABLE_THREADS
template <>
inline constexpr bool is_synchronous<Kokkos::Threads> = true;
#endif

}  // namespace blockfold::detail
