#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <blockfold/detail/support/growing_arena.hpp>
#include <blockfold/detail/support/spaces.hpp>

namespace blockfold {
namespace detail {

struct ZeroCounters {
  unsigned* counters;

  KOKKOS_FUNCTION void operator()(int index) const { counters[index] = 0; }
};

/// Scratch in one memory space, which grows on demand. It starts with counters that are zero between kernels.
template <class MemorySpace>
class Arena {
 public:
  static constexpr int counter_count = 1024;

  /// Uninitialised room for `count` objects, valid until the next call.
  template <class T, class Execution>
  T* reserve(const Execution& execution, std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    if (const std::size_t needed = header + alignof(T) + bytes; needed > capacity_) grow(execution, needed);
    void* start = data_ + header;
    std::size_t room = capacity_ - header;
    return static_cast<T*>(std::align(alignof(T), bytes, start, room));
  }

  /// Valid after `reserve`.
  unsigned* counters() const { return reinterpret_cast<unsigned*>(data_); }

 private:
  static constexpr std::size_t header = counter_count * sizeof(unsigned);
  static constexpr std::size_t least_capacity = std::size_t{1} << 16;

  template <class Execution>
  void grow(const Execution& execution, std::size_t needed) {
    const std::size_t capacity = std::max({needed, 2 * capacity_, least_capacity});
    data_ =
        buffers_.emplace_back(uninitialised<MemorySpace>(execution, "blockfold::workspace"), capacity).data();
    capacity_ = capacity;
    if constexpr (can_access<Kokkos::HostSpace, MemorySpace>) {
      std::fill_n(counters(), counter_count, 0);
    } else {
      Kokkos::parallel_for("blockfold::workspace",
                           Kokkos::RangePolicy<Execution>(execution, 0, counter_count),
                           ZeroCounters{counters()});
    }
  }

  // Outgrown buffers are kept: a queued kernel may still use one, and freeing a View fences every instance.
  std::vector<Kokkos::View<char*, MemorySpace>> buffers_;
  char* data_ = nullptr;
  std::size_t capacity_ = 0;
};

struct Arenas {
  Arena<Kokkos::HostSpace> host;
  GrowingArena growing;
  Arena<Kokkos::DefaultExecutionSpace::memory_space> device;
  /// Where states, and finished results, pass between a kernel and the host. A call may write to `shared`
  /// from the host before it has fenced, so none may return while a queued kernel still reads it.
  Arena<Kokkos::SharedHostPinnedSpace> shared;
  Arena<Kokkos::SharedHostPinnedSpace> staging;
  /// Where a kernel on the device leaves results for another.
  Arena<Kokkos::DefaultExecutionSpace::memory_space> results;
  /// The messages of `exchange_ghosts`, which returns before its kernel has unpacked them.
  Arena<Kokkos::SharedHostPinnedSpace> messages;

  template <class Execution>
  auto& scratch() {
    if constexpr (runs_on_host<Execution>) {
      return host;
    } else {
      return device;
    }
  }
};

}  // namespace detail

/// Scratch memory that you own. Pass it among a call's options, and the call uses it in place of the
/// library's pool. It grows to what its calls need, and keeps that memory.
///
/// It serves one call at a time. Before you use it on another instance, fence the last one that used it.
/// Destroy it before `Kokkos::finalize`.
class Workspace {
 public:
  Workspace() = default;
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  Workspace(Workspace&& other) noexcept : arenas_(std::exchange(other.arenas_, {})) {}
  Workspace& operator=(Workspace&& other) noexcept {
    arenas_ = std::exchange(other.arenas_, {});
    return *this;
  }
  ~Workspace() = default;

 private:
  friend detail::Arenas& arenas_of(Workspace& workspace, std::size_t device) {
    return workspace.arenas_[device];
  }
  friend std::atomic_flag& in_use(Workspace& workspace) { return workspace.in_use_; }

  /// For each device that it has served.
  std::map<std::size_t, detail::Arenas> arenas_;
  std::atomic_flag in_use_;
};

}  // namespace blockfold
