#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <string>

#include <blockfold/detail/domain/traversal.hpp>
#include <blockfold/detail/support/launch.hpp>

namespace blockfold::detail::host {

/// Splits tiles into shares: one for each thread or, given enough tiles, several streams that the thread
/// reads side by side.
class Schedule {
 public:
  Schedule(std::int64_t tiles, int threads, int most_streams)
      : tiles_(tiles),
        streams_(tiles >= least_stream_tiles(most_streams) * most_streams * threads ? most_streams : 1),
        shares_(static_cast<int>(std::min<std::int64_t>(streams_ * threads, tiles))) {}

  int streams() const { return streams_; }
  int shares() const { return shares_; }
  int workers() const { return shares_ / streams_; }

  std::int64_t first_tile(int share) const {
    return share_begin(tiles_, shares_, share) + share % streams_ * stagger;
  }

  /// How many full tiles every stream has at least.
  std::int64_t common_tiles() const { return tiles_ / shares_ - streams_ * stagger; }

 private:
  /// Streams that were a large power of two apart would compete for the same cache sets and memory banks.
  static constexpr int stagger = 3;

  /// So that half of a stream's tiles are common ones.
  static constexpr int least_stream_tiles(int count) { return 2 * count * stagger; }

  std::int64_t tiles_;
  int streams_;
  int shares_;
};

/// A task with its type erased, so that Kokkos's launch is compiled once and not for every call. An exception
/// cannot leave an OpenMP region, so the first is kept for the caller.
struct Job {
  struct Thrown {
    std::atomic_flag claimed;
    std::exception_ptr exception;
  };

  void (*run)(const void* task, int worker);
  const void* task;
  Thrown* thrown = nullptr;

  void operator()(int worker) const {
    try {
      run(task, worker);
    } catch (...) {
      if (!thrown->claimed.test_and_set()) thrown->exception = std::current_exception();
    }
  }
};

template <class Execution>
void launch(const std::string& label, const Execution& execution, int workers, Job job) {
  Job::Thrown thrown;
  job.thrown = &thrown;
  if (workers > 1) {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Execution>(execution, 0, workers).set_chunk_size(1), job);
  } else {
    // Waking the other threads would take far longer than the work.
    run_on_caller(label, execution, [&] { job(0); });
  }
  if (thrown.exception) std::rethrow_exception(thrown.exception);
}

/// Runs `work(worker)` on so many of the host's threads.
template <class Execution, class Work>
void on_workers(const std::string& label, const Execution& execution, int workers, const Work& work) {
  launch(label, execution, workers,
         Job{[](const void* task, int worker) { (*static_cast<const Work*>(task))(worker); }, &work});
}

}  // namespace blockfold::detail::host
