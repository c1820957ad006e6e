// The functions that the headers of Kokkos's CUDA backend declare, and that Debian's library lacks because it
// is built for OpenMP alone. They are written against Kokkos 5.2, for one device.

#define KOKKOS_IMPL_PUBLIC_INCLUDE
#include <Kokkos_Core.hpp>
#include <impl/Kokkos_ExecSpaceManager.hpp>
#include <impl/Kokkos_SharedAlloc_timpl.hpp>
#include <ostream>
#include <stdexcept>

// Atomics that need these locks will fault.
std::int32_t* desul::Impl::CUDA_SPACE_ATOMIC_LOCKS_DEVICE_h;
std::int32_t* desul::Impl::CUDA_SPACE_ATOMIC_LOCKS_NODE_h;

namespace Kokkos {
namespace {

namespace tools = Tools::Experimental;
using Impl::CudaInternal;

const int registered = Impl::initialize_space_factory<Cuda>("150_Cuda");

template <class Space>
void* allocate_in(const char* label, std::size_t bytes) {
  void* data = nullptr;
  const auto allocate = [&] {
    return std::is_same_v<Space, CudaSpace> ? cudaMalloc(&data, bytes) : cudaMallocHost(&data, bytes);
  };
  if (bytes > 0 && allocate() != cudaSuccess) Impl::throw_bad_alloc(Space::name(), bytes, label);
  if (Tools::profileLibraryLoaded())
    Tools::allocateData(Tools::make_space_handle(Space::name()), label, data, bytes);
  return data;
}

/// Grows a buffer of an instance, and clears it when it does.
template <class Space = CudaSpace, class T, class Size>
T* reserve(T*& data, Size& capacity, std::size_t bytes) {
  // An empty one is allocated anew each time, as Kokkos 4 does with the scratch of teams.
  if (capacity == 0 || static_cast<std::size_t>(capacity) < bytes) {
    cudaFree(data);
    data = static_cast<T*>(allocate_in<Space>("Kokkos::InternalScratch", bytes));
    cudaMemset(data, 0, bytes);
    capacity = bytes;
  }
  return data;
}

}  // namespace

namespace Impl {

HostSharedPtr<CudaInternal> CudaInternal::default_instance;
cudaDeviceProp CudaInternal::m_deviceProp;

int CudaInternal::concurrency() {
  return m_deviceProp.maxThreadsPerMultiProcessor * m_deviceProp.multiProcessorCount;
}

CudaInternal::CudaInternal(cudaStream_t stream)
    : m_cudaDev(0), m_stream(stream), m_num_scratch_locks(concurrency()) {
  std::size_t capacity = 0;
  reserve(m_scratch_locks, capacity, m_num_scratch_locks * sizeof(std::int32_t));
  reserve(m_scratchSpace, m_scratchSpaceCount, 1 << 16);
}

CudaInternal::~CudaInternal() {
  for (void* const buffer :
       std::initializer_list<void*>{m_scratch_locks, m_scratchSpace, m_scratchFlags, m_scratchUnified,
                                    m_scratchFunctor, m_team_scratch_ptr[0]}) {
    cudaFree(buffer);
  }
}

int CudaInternal::verify_is_initialized(const char*) const { return 1; }
int CudaInternal::acquire_team_scratch_space() { return 0; }
void CudaInternal::release_team_scratch_space(int) {}

void* CudaInternal::resize_team_scratch_space(int pool, std::int64_t bytes, bool) {
  return reserve(m_team_scratch_ptr[pool], m_team_scratch_current_size[pool], bytes);
}

unsigned* CudaInternal::scratch_functor(std::size_t bytes) const {
  return reserve(m_scratchFunctor, m_scratchFunctorSize, bytes);
}

unsigned* cuda_internal_scratch_space(const Cuda& instance, std::size_t bytes) {
  const CudaInternal& own = *instance.impl_internal_space_instance();
  return reserve(own.m_scratchSpace, own.m_scratchSpaceCount, bytes);
}

unsigned* cuda_internal_scratch_flags(const Cuda& instance, std::size_t bytes) {
  const CudaInternal& own = *instance.impl_internal_space_instance();
  return reserve(own.m_scratchFlags, own.m_scratchFlagsCount, bytes);
}

unsigned* cuda_internal_scratch_unified(const Cuda& instance, std::size_t bytes) {
  const CudaInternal& own = *instance.impl_internal_space_instance();
  return reserve<CudaHostPinnedSpace>(own.m_scratchUnified, own.m_scratchUnifiedCount, bytes);
}

void cuda_internal_error_throw(cudaError, const char* call, const char*, int) {
  throw std::runtime_error(call);
}
void cuda_internal_error_abort(cudaError, const char* call, const char*, int) { host_abort(call); }

void DeepCopyCuda(void* to, const void* from, std::size_t bytes) {
  cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}
void DeepCopyAsyncCuda(void* to, const void* from, std::size_t bytes) { DeepCopyCuda(to, from, bytes); }

void DeepCopyAsyncCuda(const Cuda& instance, void* to, const void* from, std::size_t bytes) {
  cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, instance.cuda_stream());
}

}  // namespace Impl

Cuda::Cuda() : m_space_instance(CudaInternal::default_instance) {}

Cuda::Cuda(cudaStream_t stream, Impl::ManageStream manage)
    : m_space_instance(new CudaInternal(stream), [=](CudaInternal* instance) {
        delete instance;
        if (manage == Impl::ManageStream::yes) cudaStreamDestroy(stream);
      }) {}

const char* Cuda::name() { return "Cuda"; }
int Cuda::concurrency() const { return CudaInternal::concurrency(); }
int Cuda::cuda_device() const { return m_space_instance->m_cudaDev; }
cudaStream_t Cuda::cuda_stream() const { return m_space_instance->m_stream; }
const cudaDeviceProp& Cuda::cuda_device_prop() const { return CudaInternal::m_deviceProp; }
std::uint32_t Cuda::impl_instance_id() const noexcept { return m_space_instance->m_instance_id; }
void Cuda::print_configuration(std::ostream& out, bool) const { out << cuda_device_prop().name << '\n'; }

void Cuda::impl_initialize(const InitializationSettings&) {
  cudaGetDeviceProperties(&CudaInternal::m_deviceProp, 0);
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  CudaInternal::default_instance = Impl::HostSharedPtr<CudaInternal>(new CudaInternal(stream));
}

void Cuda::impl_finalize() { CudaInternal::default_instance = nullptr; }

void Cuda::fence(const std::string& label) const {
  tools::Impl::profile_fence_event<Cuda>(label, tools::Impl::DirectFenceIDHandle{impl_instance_id()},
                                         [&] { cudaStreamSynchronize(cuda_stream()); });
}

void Cuda::impl_static_fence(const std::string& label) {
  tools::Impl::profile_fence_event<Cuda>(label,
                                         tools::SpecialSynchronizationCases::GlobalDeviceSynchronization,
                                         [] { cudaDeviceSynchronize(); });
}

#define DEFINE_MEMORY_SPACE(Space)                                                         \
  Space::Space() : m_device(0), m_stream(nullptr) {}                                       \
  void* Space::allocate(std::size_t bytes) const { return allocate_in<Space>("", bytes); } \
  void* Space::allocate(const char* label, std::size_t bytes, std::size_t) const {         \
    return allocate_in<Space>(label, bytes);                                               \
  }                                                                                        \
  void Space::deallocate(void* data, std::size_t) const { cudaFree(data); }                \
  void Space::deallocate(const char*, void* data, std::size_t, std::size_t) const { cudaFree(data); }

DEFINE_MEMORY_SPACE(CudaSpace)
DEFINE_MEMORY_SPACE(CudaUVMSpace)
DEFINE_MEMORY_SPACE(CudaHostPinnedSpace)

void* CudaSpace::allocate(const Cuda&, const char* label, std::size_t bytes, std::size_t) const {
  return allocate(label, bytes);
}

}  // namespace Kokkos

KOKKOS_IMPL_HOST_INACCESSIBLE_SHARED_ALLOCATION_RECORD_EXPLICIT_INSTANTIATION(Kokkos::CudaSpace);
KOKKOS_IMPL_SHARED_ALLOCATION_RECORD_EXPLICIT_INSTANTIATION(Kokkos::CudaUVMSpace);
KOKKOS_IMPL_SHARED_ALLOCATION_RECORD_EXPLICIT_INSTANTIATION(Kokkos::CudaHostPinnedSpace);
