// The part of CUDA's runtime API that Kokkos's headers and nvcc's generated code call. It stands in for
// libcudart.

#include <cuda_runtime_api.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <list>
#include <mutex>

#include "emulator/runtime/runtime.hpp"

namespace emulator {
namespace {

/// Ends the program on a fault, since an error code could go unread.
cudaError_t with_runtime(const std::function<void(Runtime&)>& body) {
  // Never destroyed, because the destructors of other statics may free memory.
  static auto& runtime = *new Runtime;
  static auto& mutex = *new std::mutex;
  const std::scoped_lock lock(mutex);
  try {
    body(runtime);
  } catch (const Fault& fault) {
    std::fflush(stdout);
    std::fprintf(stderr, "emulator: %s\n", fault.what());
    std::abort();
  }
  return cudaSuccess;
}

Word word(const void* pointer) { return reinterpret_cast<Word>(pointer); }

cudaError_t allocate(void** pointer, std::size_t bytes, Placement placement) {
  with_runtime([&](Runtime& runtime) {
    *pointer = reinterpret_cast<void*>(runtime.device.allocations.allocate(bytes, placement));
  });
  return *pointer != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

void add_symbol(void** source, const void* key, const char* name) {
  with_runtime(
      [&](Runtime& runtime) { runtime.add_symbol(key, *reinterpret_cast<Runtime::Source*>(source), name); });
}

/// What stands between `<<<` and `>>>`.
struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};
thread_local Configuration configuration;

}  // namespace

Counters take_counters() {
  Counters counters;
  with_runtime([&](Runtime& runtime) { std::swap(counters, runtime.device.counters); });
  return counters;
}

}  // namespace emulator

using emulator::Placement;
using emulator::Runtime;
using emulator::with_runtime;
using emulator::word;

extern "C" {

// Registration, before main.

void** __cudaRegisterFatBinary(void* wrapper) {
  static auto& sources = *new std::list<Runtime::Source>;
  sources.push_back({emulator::ptx_of(wrapper), {}});
  return reinterpret_cast<void**>(&sources.back());
}

void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }

void __cudaRegisterFunction(void** source, const char* key, char*, const char* name, int, uint3*, uint3*,
                            dim3*, dim3*, int*) {
  emulator::add_symbol(source, key, name);
}

void __cudaRegisterVar(void** source, char* key, char*, const char* name, int, std::size_t, int, int) {
  emulator::add_symbol(source, key, name);
}

// The device: an H100 with four of its multiprocessors.

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* device, int) {
  *device = {};
  std::strcpy(device->name, "emulator");
  device->major = 9;
  device->multiProcessorCount = 4;
  device->warpSize = emulator::warp_size;
  device->maxThreadsPerBlock = device->maxThreadsDim[0] = device->maxThreadsDim[1] = 1024;
  device->maxThreadsDim[2] = 64;
  device->maxGridSize[0] = INT_MAX;
  device->maxGridSize[1] = device->maxGridSize[2] = 65'535;
  device->maxThreadsPerMultiProcessor = 2048;
  device->maxBlocksPerMultiProcessor = 32;
  device->regsPerBlock = device->regsPerMultiprocessor = 65'536;
  device->sharedMemPerBlock = Runtime::default_shared_bytes;
  device->sharedMemPerBlockOptin = Runtime::most_shared_bytes;
  device->reservedSharedMemPerBlock = 1024;
  device->sharedMemPerMultiprocessor = device->sharedMemPerBlockOptin + device->reservedSharedMemPerBlock;
  device->totalGlobalMem = std::size_t{8} << 30U;
  device->totalConstMem = 65'536;
  device->unifiedAddressing = device->managedMemory = 1;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : cudaErrorInvalidDevice; }
cudaError_t cudaGetLastError() { return cudaSuccess; }

// Kernels.

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
  emulator::configuration = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       cudaStream_t* stream) {
  *grid = emulator::configuration.grid;
  *block = emulator::configuration.block;
  *shared_bytes = emulator::configuration.shared_bytes;
  *stream = emulator::configuration.stream;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* key, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  const emulator::Launch shape{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, {}};
  return with_runtime([&](Runtime& runtime) { runtime.launch(key, shape, arguments, word(stream)); });
}

cudaError_t __cudaGetKernel(const void** kernel, const void* key) {
  *kernel = key;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* key, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(key, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* key) {
  return with_runtime([&](Runtime& runtime) {
    const emulator::Program& program = runtime.kernel(key);
    *attributes = {};
    attributes->maxThreadsPerBlock = static_cast<int>(program.most_threads);
    attributes->sharedSizeBytes = program.static_shared_bytes;
    attributes->maxDynamicSharedSizeBytes =
        static_cast<int>(Runtime::default_shared_bytes - program.static_shared_bytes);
    attributes->ptxVersion = attributes->binaryVersion = 90;
    // Only machine code has a number of registers. This one lets a block have 1024 threads.
    attributes->numRegs = 64;
  });
}

cudaError_t cudaFuncSetAttribute(const void* key, cudaFuncAttribute attribute, int value) {
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  return with_runtime([&](Runtime& runtime) { runtime.allow_shared_bytes(key, value); });
}

// Streams.

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return with_runtime(
      [&](Runtime& runtime) { *stream = reinterpret_cast<cudaStream_t>(runtime.streams.create()); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return with_runtime([&](Runtime& runtime) { runtime.streams.destroy(word(stream)); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return with_runtime([&](Runtime& runtime) { runtime.streams.wait(word(stream)); });
}

cudaError_t cudaDeviceSynchronize() { return cudaStreamSynchronize(nullptr); }

// Memory.

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  return emulator::allocate(pointer, bytes, Placement::device);
}

cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) {
  return emulator::allocate(pointer, bytes, Placement::shared_with_host);
}

cudaError_t cudaFree(void* pointer) {
  return with_runtime([&](Runtime& runtime) { runtime.release(word(pointer)); });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  return with_runtime([&](Runtime& runtime) { runtime.fill(word(to), value, bytes, word(stream)); });
}

cudaError_t cudaMemset(void* to, int value, std::size_t bytes) {
  return cudaMemsetAsync(to, value, bytes, nullptr);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind,
                            cudaStream_t stream) {
  return with_runtime([&](Runtime& runtime) { runtime.copy(word(to), word(from), bytes, word(stream)); });
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpyAsync(to, from, bytes, kind, nullptr);
}

cudaError_t cudaMemcpyToSymbol(const void* key, const void* from, std::size_t bytes, std::size_t offset,
                               cudaMemcpyKind) {
  return with_runtime([&](Runtime& runtime) {
    runtime.copy(runtime.variable(key) + offset, word(from), bytes, emulator::Streams::all);
  });
}

}  // extern "C"
