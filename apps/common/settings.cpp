#include "common/settings.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>

namespace apps {

std::vector<std::string> with_common_keys(std::vector<std::string> keys) {
  keys.insert(keys.end(), {"mesh.cells", "mesh.block", "output.directory", "output.every",
                           "output.snapshot_every", "output.fingerprint_every", "output.checkpoint_seconds"});
  return keys;
}

MeshSettings MeshSettings::read(const Deck& deck, double bytes_a_cell, int ghosts, double share_here) {
  MeshSettings mesh;
  mesh.cells = deck.sizes("mesh.cells");
  if (deck.has("mesh.block")) mesh.block = deck.sizes("mesh.block");

  double stored = 1;
  double blocks = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double along = std::ceil(1.0 * mesh.cells[axis] / mesh.block[axis]);
    stored *= mesh.cells[axis] + (mesh.cells[axis] > 1 ? 2 * ghosts * along : 0);
    blocks *= along;
  }
  // The plan of the exchange takes a few kilobytes a block.
  const double bytes = share_here * (bytes_a_cell * stored + 4096 * blocks);
  const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (installed > 0 && bytes > installed)
    deck.refuse("mesh.cells", fmt::format("needs {:.3g} GB of memory, and this machine has {:.3g} GB",
                                          bytes / 1e9, installed / 1e9));
  return mesh;
}

OutputSettings OutputSettings::read(const Deck& deck) {
  OutputSettings output;
  if (deck.has("output.directory")) output.directory = deck.path("output.directory");
  if (deck.has("output.every")) output.every = deck.whole("output.every", 1);
  if (deck.has("output.snapshot_every")) output.snapshot_every = deck.whole("output.snapshot_every", 0);
  if (deck.has("output.fingerprint_every"))
    output.fingerprint_every = deck.whole("output.fingerprint_every", 0);
  if (deck.has("output.checkpoint_seconds"))
    output.checkpoint_seconds = deck.positive("output.checkpoint_seconds");
  return output;
}

}  // namespace apps
