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

Settings read_settings(const std::string& path) {
  const apps::Deck deck(path, {"mesh.cells", "heat.diffusivity", "time.cfl", "time.steps", "output.every"});
  Settings settings;
  settings.cells = deck.sizes("mesh.cells");
  settings.steps = deck.whole("time.steps", 0);
  settings.every =
      deck.has("output.every") ? deck.whole("output.every", 1) : std::max(settings.steps / 10, 1);
  if (deck.has("heat.diffusivity")) settings.diffusivity = deck.positive("heat.diffusivity");
  if (deck.has("time.cfl")) settings.cfl = deck.positive("time.cfl");
  if (settings.cfl > 1) deck.refuse("time.cfl", "must be at most 1, or the time step is unstable");
  if (!std::isnormal(settings.time_step()) || !std::isfinite(settings.time_step() * settings.steps)) {
    deck.refuse("heat.diffusivity", "and time.cfl give a time step outside the range of double");
  }

  double bytes = 2 * sizeof(double);
  for (const double count : settings.cells) bytes *= count + 2;
  apps::check_memory(path + ": mesh.cells", bytes);
  return settings;
}

}  // namespace heat
