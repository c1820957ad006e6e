#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <type_traits>

#include <blockfold/detail/support/spaces.hpp>

// A host backend holds a lock while it runs a kernel, so a launch or a fence from inside one would wait for
// ever. These do the work on the caller's thread instead.

namespace blockfold::detail {

/// Whether this thread is inside a parallel region of the backend, be it Kokkos's or the caller's own.
template <class Execution>
bool in_parallel_region() {
#ifdef KOKKOS_ENABLE_OPENMP
  // Unlike `omp_in_parallel`, the level also counts a region of one thread.
  if constexpr (std::is_same_v<Execution, Kokkos::OpenMP>) return omp_get_level() > 0;
#endif
  return false;
}

/// How many threads a launch from here would have.
template <class Execution>
int threads_of(const Execution& execution) {
  return in_parallel_region<Execution>() ? 1 : execution.concurrency();
}

/// Whether `parallel_range` runs on the caller's thread at any size. Serial cannot tell when it is inside a
/// kernel, so it always does.
template <class Execution>
bool runs_on_caller(const Execution& execution) {
  return is_synchronous<Execution> && threads_of(execution) == 1;
}

/// Runs `work()`, which Kokkos Tools see as a kernel unless it is inside another.
template <class Execution, class Work>
void run_on_caller(const std::string& label, const Execution& execution, const Work& work) {
  if (in_parallel_region<Execution>()) return work();
  std::uint64_t kernel = 0;
  Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(execution), &kernel);
  work();
  Kokkos::Tools::endParallelFor(kernel);
}

/// Calls `kernel(item)` for each of `count` items. It does not fence.
template <class Execution, class Kernel>
void parallel_range(const std::string& label, const Execution& execution, std::int64_t count,
                    const Kernel& kernel) {
  if constexpr (is_synchronous<Execution>) {
    if (runs_on_caller(execution)) {
      return run_on_caller(label, execution, [&] {
        for (std::int64_t item = 0; item < count; ++item) kernel(item);
      });
    }
  }
  using Policy = Kokkos::RangePolicy<Execution, NoWaiting, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for(label, Policy(execution, 0, count), kernel);
}

/// Waits for the work that this thread has given to the instance.
template <class Execution>
void fence(const Execution& execution, const std::string& label) {
  if (!runs_on_caller(execution)) execution.fence(label);
}

/// Waits for the work on every instance.
inline void fence_all(const std::string& label) {
  if (!in_parallel_region<Kokkos::DefaultHostExecutionSpace>()) Kokkos::fence(label);
}

/// What a transfer on the default instance waits for first. One that names no instance waits for them all, as
/// Kokkos's `deep_copy` does, unless it is part of a call that has waited already.
enum class Await : std::uint8_t { all_instances, nothing };

/// Runs `queue(instance)` on the default instance, and finishes that work.
template <class Execution, class Queue>
void run_in_turn(const std::string& label, const Queue& queue, Await await = Await::all_instances) {
  if (await == Await::all_instances) fence_all(label);
  const Execution execution;
  queue(execution);
  fence(execution, label);
}

}  // namespace blockfold::detail
