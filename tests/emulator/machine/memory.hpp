#pragma once

#include <span>
#include <vector>

#include "emulator/machine/allocations.hpp"
#include "emulator/machine/races.hpp"

namespace emulator {

/// The kinds of memory. An instruction that names none takes a generic address, which may be in any.
enum class Space : std::uint8_t { global, shared, local, argument, generic };

/// A generic address outside global memory is an offset from one of these.
inline constexpr Word shared_window = Word{1} << 52U;
inline constexpr Word local_window = Word{2} << 52U;
inline constexpr Word argument_window = Word{3} << 52U;

/// Dynamic shared memory lies well beyond the static, so that an overrun of that does not land in it.
inline constexpr Word dynamic_shared_offset = Word{1} << 16U;

inline Space space_of(Word address) { return static_cast<Space>(address >> 52U & 3U); }

inline Word generic_address(Space space, Word address) {
  return space == Space::shared ? shared_window + static_cast<std::uint32_t>(address) : address;
}

/// The memory that the threads of a block see. Every access is checked.
class Memory {
 public:
  struct Sizes {
    int threads;
    Word local_bytes;
    Word static_shared_bytes;
    Word dynamic_shared_bytes;
  };

  Memory(const Allocations& allocations, std::span<const std::byte> arguments, const Sizes& sizes);

  /// Spoils what the block before has left.
  void begin_block();

  RaceDetector& races() { return races_; }
  void ignore_races() { finds_races_ = false; }

  /// The bytes at a generic address, for an instruction that expects them in `space`.
  std::byte* reach(int thread, Space space, Word address, Word bytes, Access kind) {
    if ((address & (bytes - 1)) != 0) refuse(thread, address, bytes, "which is misaligned");
    const Space actual = space_of(address);
    if (space != actual && space != Space::generic)
      refuse(thread, address, bytes, "in the wrong kind of memory");
    if (actual == Space::global) {
      if (!recent_.holds(address, bytes)) find_allocation(thread, address, bytes);
      return host_pointer(address);
    }
    if (actual == Space::shared) return reach_shared(thread, address, bytes);
    if (actual == Space::local) {
      const Word offset = address - local_window;
      if (offset + bytes > sizes_.local_bytes) refuse(thread, address, bytes, "outside its local memory");
      return &local_[thread * sizes_.local_bytes + offset];
    }
    const Word offset = address - argument_window;
    if (offset + bytes > arguments_.size() || kind != Access::read) {
      refuse(thread, address, bytes, "which is no read of the kernel's arguments");
    }
    return &arguments_[offset];
  }

  /// Looks for a race with an access to shared memory.
  void track(int thread, const std::byte* place, Word bytes, Access kind) {
    if (finds_races_) races_.access(thread, place - shared_.data(), bytes, kind);
  }

 private:
  [[noreturn]] static void refuse(int thread, Word address, Word bytes, const char* why);
  void find_allocation(int thread, Word address, Word bytes);
  std::byte* reach_shared(int thread, Word address, Word bytes);

  const Allocations& allocations_;
  Allocation recent_;
  Sizes sizes_;
  std::vector<std::byte> arguments_;
  std::vector<std::byte> local_;
  std::vector<std::byte> shared_;
  RaceDetector races_;
  bool finds_races_ = true;
};

}  // namespace emulator
