#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <utility>

#include "emulator/fault.hpp"

namespace emulator {

/// Queues of work that run as late as CUDA allows, so that a missing fence always leaves stale memory.
class Streams {
 public:
  using Handle = std::uintptr_t;
  using Job = std::function<void()>;

  /// CUDA's default stream, which waits for all the others.
  static constexpr Handle all = 0;

  Handle create() {
    queues_[++last_];
    return last_;
  }

  void destroy(Handle stream) {
    wait(stream);
    queues_.erase(stream);
  }

  void submit(Handle stream, Job job) {
    if (stream == all) {
      wait(all);
      job();
    } else {
      queue(stream).push_back(std::move(job));
    }
  }

  void wait(Handle stream) {
    if (stream != all) return drain(queue(stream));
    for (auto& [handle, jobs] : queues_) drain(jobs);
  }

 private:
  std::deque<Job>& queue(Handle stream) {
    if (!queues_.contains(stream)) throw Fault("a stream is used after it was destroyed");
    return queues_[stream];
  }

  static void drain(std::deque<Job>& jobs) {
    for (; !jobs.empty(); jobs.pop_front()) jobs.front()();
  }

  std::map<Handle, std::deque<Job>> queues_;
  Handle last_ = 256;
};

}  // namespace emulator
