#include "emulator/machine/memory.hpp"

#include <algorithm>
#include <sstream>

#include "emulator/fault.hpp"

namespace emulator {

Memory::Memory(const Allocations& allocations, std::span<const std::byte> arguments, const Sizes& sizes)
    : allocations_(allocations),
      sizes_(sizes),
      arguments_(arguments.begin(), arguments.end()),
      local_(sizes.threads * sizes.local_bytes),
      shared_(sizes.dynamic_shared_bytes + sizes.static_shared_bytes),
      races_(shared_.size(), sizes.threads) {}

void Memory::begin_block() {
  std::fill(local_.begin(), local_.end(), poison);
  std::fill(shared_.begin(), shared_.end(), poison);
}

void Memory::refuse(int thread, Word address, Word bytes, const char* why) {
  std::ostringstream text;
  text << "thread " << thread << " touches " << bytes << " bytes at 0x" << std::hex << address << ", " << why;
  throw Fault(text.str());
}

void Memory::find_allocation(int thread, Word address, Word bytes) {
  const Allocation* const owner = allocations_.find(address);
  if (owner == nullptr || !owner->holds(address, bytes)) {
    refuse(thread, address, bytes,
           (address & device_tag) != 0 ? "outside every allocation on the device"
                                       : "in memory of the host that the device cannot reach");
  }
  recent_ = *owner;
}

std::byte* Memory::reach_shared(int thread, Word address, Word bytes) {
  Word offset = address - shared_window;
  const bool dynamic = offset >= dynamic_shared_offset;
  if (dynamic) offset -= dynamic_shared_offset;
  if (offset + bytes > (dynamic ? sizes_.dynamic_shared_bytes : sizes_.static_shared_bytes)) {
    refuse(thread, address, bytes, "outside the block's shared memory");
  }
  if (!dynamic) offset += sizes_.dynamic_shared_bytes;

  return &shared_[offset];
}

}  // namespace emulator
