#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstddef>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <stdexcept>
#include <string>

namespace bench {

/// Gives a function that queues `call(scratch, bytes, stream)`, one of CUB's, with its scratch allocated
/// once.
template <class Call>
auto with_cub_scratch(const Call& call) {
  const auto checked = [call](void* scratch, std::size_t bytes) {
    const cudaError_t error = call(scratch, bytes, Kokkos::Cuda().cuda_stream());
    if (error != cudaSuccess) throw std::runtime_error(std::string("CUB: ") + cudaGetErrorString(error));
    return bytes;
  };
  const Kokkos::View<char*> scratch("scratch", checked(nullptr, 0));
  return [=] { checked(scratch.data(), scratch.size()); };
}

/// An iterator over `function(0)`, `function(1)` and so on.
template <class Function>
auto values_of(const Function& function) {
  return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), function);
}

}  // namespace bench
#endif
