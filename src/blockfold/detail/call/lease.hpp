#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <list>
#include <mutex>
#include <optional>

#include <blockfold/core/error.hpp>
#include <blockfold/core/workspace.hpp>
#include <blockfold/detail/support/launch.hpp>
#include <blockfold/detail/support/spaces.hpp>

namespace blockfold::detail {

/// The scratch for one call: the caller's workspace, or else one lent by a pool.
template <class Execution>
class Lease {
 public:
  /// A kernel always borrows from the pool. Its own workspace would free a View there, which waits for the
  /// kernel.
  Lease(const Execution& execution, Workspace* own)
      : device_(device_of(execution)),
        entry_(own != nullptr && !in_parallel_region<Execution>() ? nullptr : &borrow(execution, device_)),
        own_(entry_ == nullptr ? own : nullptr) {
    if (own_ != nullptr && in_use(*own_).test_and_set())
      fail("Workspace", "another call is using it; give each thread its own, or leave it out");
  }

  Lease(const Lease&) = delete;
  Lease(Lease&&) = delete;
  Lease& operator=(const Lease&) = delete;
  Lease& operator=(Lease&&) = delete;

  ~Lease() {
    if (entry_ == nullptr) {
      in_use(*own_).clear();
      return;
    }
    const std::scoped_lock lock(pool().mutex);
    entry_->lent = false;
  }

  Arenas& arenas() const { return own_ != nullptr ? arenas_of(*own_, device_) : entry_->arenas; }

  /// Says that the instance has been fenced, so that any other may use the scratch next.
  void settle() {
    if (entry_ != nullptr) entry_->queued_on.reset();
    settled_ = true;
  }

  bool is_settled() const { return settled_; }

 private:
  struct Entry {
    Arenas arenas;
    std::size_t device = 0;
    bool lent = false;
    /// The instance whose kernels may still be using the scratch. Its own later kernels run after them.
    std::optional<Execution> queued_on;
  };

  struct Pool {
    std::mutex mutex;
    std::list<Entry> entries;
  };

  static Pool& pool() {
    // Never destroyed, because Kokkos may be finalised from an atexit handler that outlives statics.
    static Pool* const instance = new Pool;
    return *instance;
  }

  static Entry& borrow(const Execution& execution, std::size_t device) {
    const std::scoped_lock lock(pool().mutex);
    auto& entries = pool().entries;
    if (entries.empty()) Kokkos::push_finalize_hook([] { pool().entries.clear(); });
    Entry* chosen = nullptr;
    for (Entry& entry : entries) {
      if (entry.lent || entry.device != device) continue;
      if (entry.queued_on ? *entry.queued_on == execution : chosen == nullptr) chosen = &entry;
    }
    if (chosen == nullptr) chosen = &entries.emplace_back();
    chosen->device = device;
    chosen->lent = true;
    if constexpr (!is_synchronous<Execution>) chosen->queued_on = execution;
    return *chosen;
  }

  std::size_t device_;
  Entry* entry_;
  Workspace* own_;
  bool settled_ = false;
};

}  // namespace blockfold::detail
