#pragma once

#include <cstddef>
#include <map>

#include "emulator/ptx/type.hpp"

namespace emulator {

/// Set in every address of device memory. The host has nothing there, so it crashes if it follows one.
inline constexpr Word device_tag = Word{1} << 54U;

/// Fills new memory, so that a program which relies on zeros goes wrong.
inline constexpr std::byte poison{0xA5};

/// Pinned and managed memory are shared with the host.
enum class Placement : std::uint8_t { device, shared_with_host };

/// Where the bytes at an address are really kept.
inline std::byte* host_pointer(Word address) {
  return reinterpret_cast<std::byte*>(address & ~device_tag);  // NOLINT(performance-no-int-to-ptr)
}

struct Allocation {
  Word address = 0;
  Word bytes = 0;

  bool holds(Word first, Word count) const {
    return first - address < bytes && count <= bytes - (first - address);
  }
};

/// All the global memory that kernels may touch.
class Allocations {
 public:
  Allocations() = default;
  Allocations(const Allocations&) = delete;
  Allocations& operator=(const Allocations&) = delete;
  ~Allocations();

  /// Returns zero if the memory cannot be had.
  Word allocate(Word bytes, Placement placement);
  void release(Word address);

  /// The allocation that holds an address, or null.
  const Allocation* find(Word address) const;

  /// One end of a copy, which may be ordinary memory of the host.
  std::byte* for_copy(Word address, Word bytes) const;

 private:
  std::map<Word, Allocation> live_;
};

}  // namespace emulator
