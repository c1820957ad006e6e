#pragma once

#include <array>
#include <vector>

#include "emulator/machine/lanes.hpp"

namespace emulator {

/// A rewrite stores the value that is already there.
enum class Access : std::uint8_t { read, write, atomic, rewrite };

/// Faults when two threads touch a byte of shared memory with no barrier between them, unless both read it,
/// both use atomics, or both write the same value, as Kokkos's vector lanes and its scans do. Within a warp,
/// a collective that has both lanes in it counts as a barrier.
class RaceDetector {
 public:
  RaceDetector(Word bytes, int threads);

  void access(int thread, Word offset, Word bytes, Access kind);
  void synchronise_lanes(int warp, Lanes lanes);
  /// At a barrier, and at the end of a block.
  void synchronise_block();

 private:
  /// The accesses of one kind to one byte that later ones have still to be ordered after.
  struct Accesses {
    std::uint32_t interval = 0;
    int warp = 0;
    Lanes lanes = 0;
    std::uint32_t time = 0;

    bool operator==(const Accesses&) const = default;
  };
  using History = std::array<Accesses, 3>;
  static constexpr int several_warps = -1;

  /// For each lane of its warp, the time before which that lane's accesses are ordered before a thread's.
  using VectorClock = std::array<std::uint32_t, warp_size>;

  /// A loop of compare-and-swap begins with a plain read, which it does not trust. So a read counts only
  /// once the thread's next access has turned out not to be an atomic on the same bytes.
  struct Read {
    Word offset = 0;
    Word bytes = 0;
  };

  Lanes unordered(const Accesses& earlier, int thread) const;
  void check(const Accesses& earlier, Access earlier_kind, int thread, Word offset, Access kind) const;
  void record(int thread, Word offset, Word bytes, Access kind);
  void settle_read(int thread);

  std::vector<History> bytes_;
  std::vector<VectorClock> clocks_;
  std::vector<Read> last_reads_;
  /// These count the block's barriers, and the warps' collectives.
  std::uint32_t interval_ = 1;
  std::uint32_t time_ = 0;
};

}  // namespace emulator
