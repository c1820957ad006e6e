#include "state.hpp"

#include <cmath>
#include <cstdint>

#include "../scrambled.hpp"

namespace bench {

Values make_storage(std::size_t size) {
  Values storage(Kokkos::view_alloc("storage", Kokkos::WithoutInitializing), size);
  Kokkos::parallel_for("fill", size, [=](std::int64_t index) {
    // The period divides no stride, so that the variables of a cell differ.
    const double turns = static_cast<double>(index) / 211.37;
    const double phase = turns - static_cast<double>(static_cast<std::int64_t>(turns));
    storage(index) = 0.5 + 1.98 * std::fabs(phase - 0.5) + 0.01 * scrambled(index);
  });
  Kokkos::fence("fill");
  return storage;
}

State make_state(const Values& storage, const Shape& shape) {
  const int below = shape.ghost_planes();
  const int row = shape.side + 2 * ghosts;
  const auto array_at = [&](std::size_t offset) {
    return Variables(storage.data() + offset, shape.blocks, variables, shape.planes + 2 * below, row, row);
  };
  State state{.shape = shape,
              .interior = {.begin = {0, below, ghosts, ghosts},
                           .end = {shape.blocks, below + shape.planes, row - ghosts, row - ghosts}},
              .u = array_at(0),
              .solution = storage.size() >= 2 * shape.stored() ? array_at(shape.stored()) : Variables(),
              .spacing = Values("spacing", shape.blocks),
              .volume = Values("volume", shape.blocks)};
  for (int m = 0; m < shape.blocks; ++m) {
    state.spacing(m) = std::ldexp(0.1, -(m % 3));
    state.volume(m) = std::pow(state.spacing(m), shape.dimensions);
  }
  return state;
}

}  // namespace bench
