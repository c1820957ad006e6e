#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <blockfold/core/ranks.hpp>

#include "cli/options.hpp"

namespace cli {

/// The threads of this process. Each reads a piece and then reduces it, so reading overlaps with reducing.
class Workers {
 public:
  /// What one needs to call the library by itself. workers.hpp defines it, for the files that use Kokkos.
  struct Room;

  /// While Kokkos runs, with up to `cores` threads if it has none of its own.
  explicit Workers(int cores);

  int count() const { return static_cast<int>(rooms_.size()); }
  Room& room(int worker) const { return *rooms_[worker]; }

  /// Calls `work(worker)` on up to `most` threads. It must not throw.
  void run(int most, const std::function<void(int)>& work) const;

 private:
  std::vector<std::shared_ptr<Room>> rooms_;
};

/// All that a command works with.
struct Run {
  Options options;
  blockfold::Ranks ranks;
  Workers workers;

  bool is_first() const { return ranks.rank() == 0; }
};

}  // namespace cli
