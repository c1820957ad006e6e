// Must link for CUDA with -G -rdc=true, where a kernel's launch bounds may not allow it fewer registers than
// a function that it calls has taken.

#include <blockfold/blockfold.hpp>

namespace bf = blockfold;

// Kokkos's library would define these.
__device__ __constant__ unsigned long kokkos_impl_cuda_constant_memory_buffer[1];
__device__ __constant__ int32_t* desul::Impl::CUDA_SPACE_ATOMIC_LOCKS_DEVICE;
__device__ __constant__ int32_t* desul::Impl::CUDA_SPACE_ATOMIC_LOCKS_NODE;

double exact_sum(const bf::DeviceBlock<double, 4>& block) { return bf::reduce(block, bf::exact(bf::Sum{})); }
double peak(const bf::MeshArray<double, 3>& array) { return bf::reduce(array, bf::ArgMax{}).value; }
