#include "emulator/machine/races.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "emulator/fault.hpp"

namespace emulator {
namespace {

constexpr std::array kinds_of_access{Access::read, Access::write, Access::atomic};

std::size_t index_of(Access kind) {
  return static_cast<std::size_t>(kind == Access::rewrite ? Access::write : kind);
}

std::string name_of(Access kind) { return std::array{"a read", "a write", "an atomic"}[index_of(kind)]; }

}  // namespace

RaceDetector::RaceDetector(Word bytes, int threads) : bytes_(bytes), clocks_(threads), last_reads_(threads) {}

void RaceDetector::access(int thread, Word offset, Word bytes, Access kind) {
  Read& last = last_reads_[thread];
  if (kind == Access::atomic && last.offset == offset && last.bytes == bytes) last = {};
  settle_read(thread);
  if (kind == Access::read) {
    // The commonest race is looked for at once, so that the fault names the right instruction.
    check(bytes_[offset][index_of(Access::write)], Access::write, thread, offset, kind);
    last = {offset, bytes};
  } else {
    record(thread, offset, bytes, kind);
  }
}

void RaceDetector::synchronise_lanes(int warp, Lanes lanes) {
  for_each_lane(lanes, [&](int lane) { settle_read(warp * warp_size + lane); });
  ++time_;
  VectorClock joint{};
  if (lanes != all_lanes) {
    for_each_lane(lanes, [&](int lane) {
      const VectorClock& own = clocks_[warp * warp_size + lane];
      for (int other = 0; other < warp_size; ++other) joint[other] = std::max(joint[other], own[other]);
    });
  }
  for_each_lane(lanes, [&](int lane) { joint[lane] = time_; });
  for_each_lane(lanes, [&](int lane) { clocks_[warp * warp_size + lane] = joint; });
}

void RaceDetector::synchronise_block() {
  for (int thread = 0; thread < std::ssize(last_reads_); ++thread) settle_read(thread);
  ++interval_;
}

Lanes RaceDetector::unordered(const Accesses& earlier, int thread) const {
  if (earlier.interval != interval_) return 0;
  if (earlier.warp != thread / warp_size) return earlier.lanes;
  Lanes lanes = 0;
  for_each_lane(earlier.lanes & ~only(thread % warp_size), [&](int lane) {
    if (clocks_[thread][lane] <= earlier.time) lanes |= only(lane);
  });
  return lanes;
}

void RaceDetector::check(const Accesses& earlier, Access earlier_kind, int thread, Word offset,
                         Access kind) const {
  const Lanes lanes = unordered(earlier, thread);
  if (lanes == 0) return;
  // All the writers stored one value, so a reader need only come after one of them.
  if (kind == Access::read && earlier_kind == Access::write && lanes != earlier.lanes) return;
  const int other = earlier.warp * warp_size + std::countr_zero(lanes);
  throw Fault("race in shared memory: no barrier separates " + name_of(kind) + " of byte " +
              std::to_string(offset) + " by thread " + std::to_string(thread) + " from " +
              name_of(earlier_kind) + " by " +
              (earlier.warp == several_warps ? "another warp" : "thread " + std::to_string(other)));
}

void RaceDetector::record(int thread, Word offset, Word bytes, Access kind) {
  const int warp = thread / warp_size;
  const Word end = offset + bytes;
  while (offset < end) {
    // Neighbouring bytes mostly have one history, and then one check serves them all.
    History& history = bytes_[offset];
    Word alike = offset + 1;
    while (alike < end && bytes_[alike] == history) ++alike;

    for (const Access earlier : kinds_of_access) {
      if (index_of(earlier) != index_of(kind) || kind == Access::write)
        check(history[index_of(earlier)], earlier, thread, offset, kind);
    }
    Accesses now = history[index_of(kind)];
    if (const Lanes others = unordered(now, thread); others == 0) {
      now = {interval_, warp, only(thread % warp_size), time_};
    } else {
      now.lanes = others | only(thread % warp_size);
      if (now.warp != warp) now.warp = several_warps;
    }
    for (; offset < alike; ++offset) bytes_[offset][index_of(kind)] = now;
  }
}

void RaceDetector::settle_read(int thread) {
  const Read read = std::exchange(last_reads_[thread], {});
  if (read.bytes > 0) record(thread, read.offset, read.bytes, Access::read);
}

}  // namespace emulator
