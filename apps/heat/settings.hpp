#pragma once

#include <array>
#include <string>

namespace heat {

struct Settings {
  /// Along x, y and z.
  std::array<int, 3> cells{};
  double diffusivity = 1;
  /// The time step as a fraction of the largest stable one.
  double cfl = 0.9;
  int steps = 0;
  /// Steps between rows of the table.
  int every = 1;

  double time_step() const;
};

Settings read_settings(const std::string& path);

}  // namespace heat
