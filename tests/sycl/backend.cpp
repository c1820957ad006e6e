// The functions that Kokkos 5.2's SYCL headers declare, and that Debian's library, which has only OpenMP,
// lacks. They serve one CPU device, as far as the tests need. That device can reach all memory, so it does
// not notice a pointer into the wrong space.

#ifndef __SYCL_DEVICE_ONLY__
#define KOKKOS_IMPL_PUBLIC_INCLUDE
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <impl/Kokkos_ExecSpaceManager.hpp>
#include <impl/Kokkos_SharedAlloc_timpl.hpp>
#include <mutex>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

namespace Kokkos::Impl {
namespace {

namespace tools = Tools::Experimental;
using Usm = sycl::usm::alloc;

constexpr std::size_t alignment = 256;

[[maybe_unused]] const int registered = initialize_space_factory<SYCL>("170_SYCL");

sycl::queue& default_queue() { return SYCLInternal::default_instance->m_queue; }

void* allocate_for(const char* space, const sycl::queue& queue, Usm kind, const char* label,
                   std::size_t bytes) {
  void* const data = sycl::aligned_alloc(alignment, std::max<std::size_t>(bytes, 1), queue, kind);
  if (data == nullptr) throw_bad_alloc(space, bytes, label);
  // Fresh pages are zero, which would hide a read of memory that was never written.
  constexpr std::size_t most_spoiled = std::size_t{1} << 26;
  std::memset(data, 0xA5, std::min(bytes, most_spoiled));
  if (Profiling::profileLibraryLoaded())
    Profiling::allocateData(Tools::make_space_handle(space), label, data, bytes);
  return data;
}

void deallocate_for(const char* space, const sycl::queue& queue, const char* label, void* data,
                    std::size_t bytes) {
  if (Profiling::profileLibraryLoaded())
    Profiling::deallocateData(Tools::make_space_handle(space), label, data, bytes);
  SYCL::impl_static_fence("Kokkos::SYCL: before freeing memory");
  sycl::free(data, queue);
}

/// An instance's scratch of at least `bytes`. It is zero after it has grown, as Kokkos's flags must be.
template <class T, class Size>
sycl::global_ptr<void> grown(sycl::queue& queue, Usm kind, sycl::global_ptr<T>& data, Size& size,
                             std::size_t bytes) {
  if (static_cast<std::size_t>(size) < bytes) {
    queue.wait_and_throw();
    sycl::free(data.get(), queue);
    data = static_cast<T*>(sycl::aligned_alloc(alignment, bytes, queue, kind));
    size = static_cast<Size>(bytes);
    std::memset(data.get(), 0, bytes);
  }
  return static_cast<void*>(data.get());
}

}  // namespace

HostSharedPtr<SYCLInternal> SYCLInternal::default_instance;
int SYCLInternal::m_syclDev;
std::vector<sycl::queue*> SYCLInternal::all_queues;
std::mutex SYCLInternal::mutex;

SYCLInternal::SYCLInternal(const sycl::queue& queue) : m_queue(queue) {
  // A small GPU's limits, so that launches have a GPU's shapes.
  m_maxWorkgroupSize = 1024;
  m_maxConcurrency = 4 * 2048;
  m_maxShmemPerBlock = 32 << 10;
  for (auto& memory : m_indirectKernelMem) memory.reset(m_queue, m_instance_id);
  const std::scoped_lock lock(mutex);
  all_queues.push_back(&m_queue);
}

SYCLInternal::~SYCLInternal() {
  m_queue.wait();
  for (const auto& data : {m_scratchSpace, m_scratchHost, m_scratchFlags}) sycl::free(data.get(), m_queue);
  for (const auto& data : m_team_scratch_ptr) sycl::free(data.get(), m_queue);
  const std::scoped_lock lock(mutex);
  std::erase(all_queues, &m_queue);
}

std::uint32_t SYCLInternal::impl_get_instance_id() const { return m_instance_id; }

sycl::global_ptr<void> SYCLInternal::scratch_space(std::size_t bytes) {
  return grown(m_queue, Usm::device, m_scratchSpace, m_scratchSpaceCount, bytes);
}

sycl::global_ptr<void> SYCLInternal::scratch_flags(std::size_t bytes) {
  return grown(m_queue, Usm::device, m_scratchFlags, m_scratchFlagsCount, bytes);
}

sycl::global_ptr<void> SYCLInternal::scratch_host(std::size_t bytes) {
  return grown(m_queue, Usm::host, m_scratchHost, m_scratchHostCount, bytes);
}

// A queue runs one kernel at a time, so one area of team scratch is enough.
int SYCLInternal::acquire_team_scratch_space() { return 0; }
void SYCLInternal::register_team_scratch_event(int /*area*/, sycl::event /*event*/) {}

sycl::global_ptr<void> SYCLInternal::resize_team_scratch_space(int area, std::int64_t bytes,
                                                               bool /*shrink*/) {
  return grown(m_queue, Usm::device, m_team_scratch_ptr[area], m_team_scratch_current_size[area], bytes);
}

SYCLInternal::IndirectKernelMem& SYCLInternal::get_indirect_kernel_mem() {
  return m_indirectKernelMem[m_pool_next++ % m_usm_pool_size];
}

template <class Waitable>
void SYCLInternal::fence_helper(Waitable& waitable, const std::string& name, std::uint32_t instance) {
  tools::Impl::profile_fence_event<SYCL>(name, tools::Impl::DirectFenceIDHandle{instance},
                                         [&] { waitable.wait_and_throw(); });
}

template void SYCLInternal::fence_helper(sycl::queue&, const std::string&, std::uint32_t);
template void SYCLInternal::fence_helper(sycl::event&, const std::string&, std::uint32_t);

template <Usm Kind>
void SYCLInternal::USMObjectMem<Kind>::reset() {
  if (m_data != nullptr) sycl::free(std::exchange(m_data, nullptr), *m_q);
  m_capacity = 0;
}

template <Usm Kind>
std::size_t SYCLInternal::USMObjectMem<Kind>::reserve(std::size_t bytes) {
  if (bytes > m_capacity) {
    reset();
    m_data = sycl::aligned_alloc(alignment, bytes, *m_q, Kind);
    m_capacity = bytes;
  }
  return m_capacity;
}

template class SYCLInternal::USMObjectMem<Usm::host>;

void DeepCopySYCL(void* to, const void* from, std::size_t bytes) { default_queue().memcpy(to, from, bytes); }

void DeepCopyAsyncSYCL(const SYCL& instance, void* to, const void* from, std::size_t bytes) {
  instance.sycl_queue().memcpy(to, from, bytes);
}

void DeepCopyAsyncSYCL(void* to, const void* from, std::size_t bytes) {
  default_queue().memcpy(to, from, bytes).wait_and_throw();
}

}  // namespace Kokkos::Impl

namespace Kokkos {

using Impl::SYCLInternal;

SYCL::SYCL() : m_space_instance(SYCLInternal::default_instance) {}
SYCL::SYCL(const sycl::queue& queue) : m_space_instance(new SYCLInternal(queue)) {}
SYCL::~SYCL() = default;

const char* SYCL::name() { return "SYCL"; }
int SYCL::concurrency() const { return static_cast<int>(m_space_instance->m_maxConcurrency); }
void SYCL::print_configuration(std::ostream& out, bool /*verbose*/) const { out << "SYCL on a CPU\n"; }
void SYCL::fence(const std::string& name) const {
  SYCLInternal::fence(sycl_queue(), name, impl_instance_id());
}

void SYCL::impl_initialize(const InitializationSettings& /*settings*/) {
  const sycl::queue queue(sycl::cpu_selector_v, sycl::property::queue::in_order());
  SYCLInternal::default_instance = Impl::HostSharedPtr<SYCLInternal>(new SYCLInternal(queue));
}

void SYCL::impl_finalize() { SYCLInternal::default_instance = nullptr; }

void SYCL::impl_static_fence(const std::string& name) {
  Impl::tools::Impl::profile_fence_event<SYCL>(
      name, Impl::tools::SpecialSynchronizationCases::GlobalDeviceSynchronization, [] {
        const std::scoped_lock lock(SYCLInternal::mutex);
        for (sycl::queue* const queue : SYCLInternal::all_queues) queue->wait_and_throw();
      });
}

// The three memory spaces are unrelated classes with the same members.
#define DEFINE_MEMORY_SPACE(Space, kind)                                                                    \
  Space::Space() : m_queue(Impl::default_queue()) {}                                                        \
  Space::Space(sycl::queue queue) : m_queue(std::move(queue)) {}                                            \
  void* Space::allocate(const char* label, std::size_t bytes, std::size_t /*logical*/) const {              \
    return Impl::allocate_for(name(), m_queue, Impl::Usm::kind, label, bytes);                              \
  }                                                                                                         \
  void* Space::allocate(std::size_t bytes) const { return allocate("", bytes); }                            \
  void* Space::allocate(const SYCL& /*instance*/, std::size_t bytes) const { return allocate("", bytes); }  \
  void* Space::allocate(const SYCL& /*instance*/, const char* label, std::size_t bytes,                     \
                        std::size_t /*logical*/) const {                                                    \
    return allocate(label, bytes);                                                                          \
  }                                                                                                         \
  void Space::deallocate(const char* label, void* data, std::size_t bytes, std::size_t /*logical*/) const { \
    Impl::deallocate_for(name(), m_queue, label, data, bytes);                                              \
  }                                                                                                         \
  void Space::deallocate(void* data, std::size_t bytes) const { deallocate("", data, bytes); }

DEFINE_MEMORY_SPACE(SYCLDeviceUSMSpace, device)
DEFINE_MEMORY_SPACE(SYCLSharedUSMSpace, shared)
DEFINE_MEMORY_SPACE(SYCLHostUSMSpace, host)

}  // namespace Kokkos

KOKKOS_IMPL_HOST_INACCESSIBLE_SHARED_ALLOCATION_RECORD_EXPLICIT_INSTANTIATION(Kokkos::SYCLDeviceUSMSpace);
KOKKOS_IMPL_SHARED_ALLOCATION_RECORD_EXPLICIT_INSTANTIATION(Kokkos::SYCLSharedUSMSpace);
KOKKOS_IMPL_SHARED_ALLOCATION_RECORD_EXPLICIT_INSTANTIATION(Kokkos::SYCLHostUSMSpace);
#endif
