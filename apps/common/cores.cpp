#include "common/cores.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <set>

#ifdef __linux__
// These are null unless the program links OpenMP, which only Kokkos decides.
extern "C" {
[[gnu::weak]] int omp_get_num_places();
[[gnu::weak]] int omp_get_place_num_procs(int place);
[[gnu::weak]] void omp_get_place_proc_ids(int place, int* numbers);
}
#endif

namespace apps {

std::vector<int> usable_core_numbers() {
#ifdef __linux__
  // Where OpenMP has places, libgomp bound this thread to the first before `main`, so its own mask is too
  // small.
  std::set<int> usable;
  const int places = omp_get_num_places != nullptr ? omp_get_num_places() : 0;
  for (int place = 0; place < places; ++place) {
    std::vector<int> numbers(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, numbers.data());
    usable.insert(numbers.begin(), numbers.end());
  }
  cpu_set_t mask;
  if (usable.empty() && sched_getaffinity(0, sizeof mask, &mask) == 0) {
    for (int core = 0; core < CPU_SETSIZE; ++core) {
      if (CPU_ISSET(core, &mask)) usable.insert(core);
    }
  }
  if (!usable.empty()) return {usable.begin(), usable.end()};
#endif
  std::vector<int> all(std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L));
  std::iota(all.begin(), all.end(), 0);
  return all;
}

int usable_cores() { return static_cast<int>(usable_core_numbers().size()); }

}  // namespace apps
