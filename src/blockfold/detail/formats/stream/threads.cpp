#include "cli/tally/workers.hpp"

#include <algorithm>
#include <thread>

namespace cli {

Workers::Workers([[maybe_unused]] int cores) {
  const Kokkos::DefaultHostExecutionSpace host;
#if defined(KOKKOS_ENABLE_OPENMP)
  const int count = host.concurrency();
  // Kokkos launches on an instance inside a parallel region only if this allows it.
  omp_set_max_active_levels(2);
#elif defined(KOKKOS_ENABLE_THREADS)
  // That backend has one instance only.
  const int count = 1;
#else
  const int count = cores;
#endif
  for (const auto& instance : Kokkos::Experimental::partition_space(host, std::vector<int>(count, 1))) {
    rooms_.push_back(std::make_shared<Room>());
    rooms_.back()->instance = instance;
  }
}

void Workers::run(int most, const std::function<void(int)>& work) const {
  const int threads = std::clamp(most, 1, count());
#ifdef KOKKOS_ENABLE_OPENMP
  // Threads of our own would inherit the one core that OpenMP may have bound this thread to.
#pragma omp parallel num_threads(threads)
  work(omp_get_thread_num());
#else
  std::vector<std::jthread> others;
  for (int worker = 1; worker < threads; ++worker) others.emplace_back(work, worker);
  work(0);
#endif
}

}  // namespace cli
