#include "support/tools.hpp"

#include <Kokkos_Core.hpp>
#include <string_view>

namespace test {
namespace {

namespace tools = Kokkos::Tools::Experimental;

Events& events() {
  static Events seen;
  return seen;
}

void on_launch(const char* label, std::uint32_t /*device*/, std::uint64_t* /*handle*/) {
  events().launches.emplace_back(label);
}

void on_fence(const char* label, std::uint32_t device, std::uint64_t* /*handle*/) {
  // Kokkos itself fences before every callback to a tool.
  if (std::string_view(label).starts_with("Kokkos::Tools::")) return;
  // On SYCL it also waits for the buffer that it copies a functor through, whoever launches the kernel.
  if (std::string_view(label).find("SYCLInternal::USMObject") != std::string_view::npos) return;
  const bool global =
      tools::identifier_from_devid(device).instance_id ==
      tools::int_for_synchronization_reason(tools::SpecialSynchronizationCases::GlobalDeviceSynchronization);
  (global ? events().global_fences : events().instance_fences).emplace_back(label);
}

void on_allocation(Kokkos_Profiling_SpaceHandle /*space*/, const char* label, const void* /*data*/,
                   std::uint64_t bytes) {
  // On a GPU, Kokkos 4 reports an allocation of no bytes at each launch of teams.
  if (bytes == 0) return;
  events().allocations.emplace_back(label);
  events().allocated_bytes += bytes;
}

}  // namespace

Events watch(const std::function<void()>& call) {
  events() = {};
  const auto before = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(on_launch);
  tools::set_begin_parallel_reduce_callback(on_launch);
  tools::set_begin_fence_callback(on_fence);
  tools::set_allocate_data_callback(on_allocation);
  call();
  tools::set_callbacks(before);
  return events();
}

}  // namespace test
