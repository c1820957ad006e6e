#pragma once

#include <cmath>
#include <random>
#include <string>
#include <type_traits>

#include "support/engines.hpp"

// These tests ask the team engine, on the default device and in its own memory, for what the host engine
// gives. Without a GPU that device is the host.

namespace test {

inline constexpr bool has_gpu = !std::is_same_v<Host, Device>;

/// The emulated GPU has few threads, so small fields fill it, and it is too slow for large ones.
inline bool has_large_gpu() { return has_gpu && Device().concurrency() > 8192; }

struct IsPositive {
  KOKKOS_FUNCTION bool operator()(double value) const { return value > 0; }
};

/// Calls `body` with teams of many sizes, and with grids small enough that each takes many rounds.
template <class Body>
void for_each_launch(const Body& body) {
  for (const bf::TeamLimits limits :
       {bf::TeamLimits{}, {1, 70}, {2, 9}, {5, 3}, {8, 1}, {33, 2}, {64, 500}}) {
    if (!has_gpu && limits.team_size > 8) continue;
    SCOPED_TRACE("at most " + std::to_string(limits.teams) + " teams of " + std::to_string(limits.team_size));
    body(bf::Teams(Device(), limits));
  }
}

/// Values of either sign over this many binades, among ghosts that would spoil any result.
inline bf::HostBlock<double, 3> random_block(const bf::Coordinates<3>& sizes, int binades) {
  const bf::HostBlock<double, 3> block("random", sizes, bf::Ghosts{1});
  block.with_ghosts().fill(NAN);
  std::mt19937_64 random(binades);
  for (int k = 0; k < sizes[0]; ++k) {
    for (int j = 0; j < sizes[1]; ++j) {
      for (int i = 0; i < sizes[2]; ++i) {
        const double value = static_cast<double>(random() >> 11U) * 0x1p-53 - 0.25;
        block(k, j, i) = std::ldexp(value, static_cast<int>(random() % binades) - binades / 2);
      }
    }
  }
  return block;
}

}  // namespace test
