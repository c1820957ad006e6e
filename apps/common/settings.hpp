#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/deck.hpp"

// The keys that every app's deck has.

namespace apps {

/// An app's own keys, and then these.
std::vector<std::string> with_common_keys(std::vector<std::string> keys);

struct MeshSettings {
  /// Along x, y and z.
  std::array<int, 3> cells{};
  std::array<int, 3> block{32, 32, 32};

  /// Refuses a mesh that would not fit. `share_here` is how much of it this machine must hold.
  static MeshSettings read(const Deck& deck, double bytes_a_cell, int ghosts, double share_here);
};

struct OutputSettings {
  std::string directory = "output";
  /// Steps between rows, and between snapshots. With 0 only the last step has a snapshot.
  int every = 10;
  int snapshot_every = 0;
  /// Steps between rows of fingerprints, or 0 for none.
  int fingerprint_every = 0;
  /// By the clock, from the last snapshot or checkpoint to the next checkpoint.
  double checkpoint_seconds = 300;

  static OutputSettings read(const Deck& deck);
};

}  // namespace apps
