#include "heat/settings.hpp"

#include <algorithm>
#include <cmath>

#include "common/deck.hpp"
#include "common/program.hpp"

namespace heat {

double Settings::time_step() const {
  double stiffness = 0;
  for (const double count : cells) stiffness += 2 * count * count;
  return cfl / (diffusivity * stiffness);
}

Settings read_settings(const std::string& path, const std::vector<std::string>& overrides,
                       double share_here) {
  const apps::Deck deck(path, overrides,
                        {"mesh.cells", "mesh.block", "heat.diffusivity", "time.cfl", "time.steps",
                         "output.every", "output.directory"});
  Settings settings;
  settings.cells = deck.sizes("mesh.cells");
  if (deck.has("mesh.block")) settings.block = deck.sizes("mesh.block");
  if (deck.has("output.directory")) settings.directory = deck.text("output.directory");
  settings.steps = deck.whole("time.steps", 0);
  settings.every =
      deck.has("output.every") ? deck.whole("output.every", 1) : std::max(settings.steps / 10, 1);
  if (deck.has("heat.diffusivity")) settings.diffusivity = deck.positive("heat.diffusivity");
  if (deck.has("time.cfl")) settings.cfl = deck.positive("time.cfl");
  if (settings.cfl > 1) deck.refuse("time.cfl", "must be at most 1, or the time step is unstable");
  if (!std::isnormal(settings.time_step()) || !std::isfinite(settings.time_step() * settings.steps)) {
    deck.refuse("heat.diffusivity", "and time.cfl give a time step outside the range of double");
  }

  // Two fields with a ghost on each side, and a few kilobytes a block for the plan of their exchange.
  double stored = 1;
  double blocks = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double along = std::ceil(1.0 * settings.cells[axis] / settings.block[axis]);
    stored *= settings.cells[axis] + 2 * along;
    blocks *= along;
  }
  apps::check_memory(path + ": mesh.cells", share_here * (2 * sizeof(double) * stored + 4096 * blocks));
  return settings;
}

}  // namespace heat
