#pragma once

#include <array>
#include <string>
#include <vector>

namespace heat {

struct Settings {
  /// Along x, y and z.
  std::array<int, 3> cells{};
  std::array<int, 3> block{32, 32, 32};
  double diffusivity = 1;
  /// The time step as a fraction of the largest stable one.
  double cfl = 0.9;
  int steps = 0;
  /// Steps between rows of the table and the history.
  int every = 1;
  std::string directory = "output";
  bool team_engine = false;

  double time_step() const;
};

/// `share_here` is how much of the mesh this machine must have memory for.
Settings read_settings(const std::string& path, const std::vector<std::string>& overrides, double share_here);

}  // namespace heat
