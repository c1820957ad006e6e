#include <blockfold/detail/formats/stream/threads.hpp>

#include <Kokkos_Macros.hpp>
#include <algorithm>
#include <thread>
#include <vector>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#else
#include <future>
#endif

namespace blockfold::formats::detail {

#ifdef KOKKOS_ENABLE_OPENMP
int usual_threads() { return omp_get_max_threads(); }

// Threads of our own would inherit the one core that OpenMP may have bound this thread to.
void run_threads(int threads, const std::function<void(int)>& work) {
#pragma omp parallel num_threads(threads)
  work(omp_get_thread_num());
}
#else
int usual_threads() { return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1); }

void run_threads(int threads, const std::function<void(int)>& work) {
  // Each future waits for its thread as it is destroyed. Apple's libc++ was late to get std::jthread.
  std::vector<std::future<void>> others;
  for (int worker = 1; worker < threads; ++worker)
    others.push_back(std::async(std::launch::async, work, worker));
  work(0);
  for (std::future<void>& other : others) other.get();
}
#endif

}  // namespace blockfold::formats::detail
