#include "emulator/machine/allocations.hpp"

#include <algorithm>
#include <cstdlib>

#include "emulator/fault.hpp"

namespace emulator {

Allocations::~Allocations() {
  for (const auto& [address, allocation] : live_) std::free(host_pointer(address));
}

Word Allocations::allocate(Word bytes, Placement placement) {
  constexpr Word alignment = 256;
  if (bytes >= device_tag) return 0;
  // There is always a gap, so that the address after an allocation belongs to no other.
  void* const memory = std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
  if (memory == nullptr) return 0;
  std::fill_n(static_cast<std::byte*>(memory), bytes, poison);
  const Word address = reinterpret_cast<Word>(memory) | (placement == Placement::device ? device_tag : 0);
  live_[address] = {address, bytes};
  return address;
}

void Allocations::release(Word address) {
  if (live_.erase(address) == 0) throw Fault("memory is freed that is not allocated");
  std::free(host_pointer(address));
}

const Allocation* Allocations::find(Word address) const {
  auto after = live_.upper_bound(address);
  if (after == live_.begin()) return nullptr;
  const Allocation& nearest = (--after)->second;
  return nearest.holds(address, 1) ? &nearest : nullptr;
}

std::byte* Allocations::for_copy(Word address, Word bytes) const {
  const Allocation* const owner = find(address);
  const bool inside = owner != nullptr ? owner->holds(address, bytes) : (address & device_tag) == 0;
  if (!inside && bytes > 0) throw Fault("a copy goes outside its allocation");
  return host_pointer(address);
}

}  // namespace emulator
