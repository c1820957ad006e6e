#include "device_state.hpp"

#include <cmath>
#include <cstdint>

#include "device_race.hpp"

namespace bench {

DeviceState make_device_state(int blocks, int side, Line& storage) {
  const int row = side + 2 * DeviceState::ghosts;
  const std::int64_t size = std::int64_t{blocks} * DeviceState::variables * row * row * row;
  storage = Line("storage", 2 * size);
  randomise(storage, 0.5);
  const auto array_at = [&](std::int64_t offset) {
    return DeviceState::Variables(storage.data() + offset, blocks, DeviceState::variables, row, row, row);
  };
  const DeviceState state{array_at(0), array_at(size), Line("spacing", blocks), Line("volume", blocks),
                          static_cast<unsigned>(side)};
  const auto spacing = Kokkos::create_mirror_view(state.spacing);
  const auto volume = Kokkos::create_mirror_view(state.volume);
  for (int m = 0; m < blocks; ++m) {
    spacing(m) = std::ldexp(0.1, -(m % 3));
    volume(m) = std::pow(spacing(m), 3);
  }
  Kokkos::deep_copy(state.spacing, spacing);
  Kokkos::deep_copy(state.volume, volume);
  return state;
}

}  // namespace bench
