#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace test {

/// What Kokkos Tools saw, by label.
struct Events {
  std::vector<std::string> launches;
  std::vector<std::string> instance_fences;
  std::vector<std::string> global_fences;
  std::vector<std::string> allocations;
  std::uint64_t allocated_bytes = 0;
};

Events watch(const std::function<void()>& call);

}  // namespace test
