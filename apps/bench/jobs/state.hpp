#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>

#include <blockfold/blockfold.hpp>

#include "shape.hpp"

namespace bench {

namespace bf = blockfold;

using Values = Kokkos::View<double*, Kokkos::HostSpace>;
using Variables = Kokkos::View<double*****, Kokkos::LayoutRight, Kokkos::HostSpace>;

/// What a simulation holds.
struct State {
  Shape shape;
  /// The cells (block, k, j, i) that are not ghosts.
  bf::Box<4> interior;
  /// Indexed (block, variable, k, j, i).
  Variables u;
  /// Another such array, to compare with.
  Variables solution;
  /// For each block.
  Values spacing;
  Values volume;
};

/// Memory for states of any shape, with values from 0.5 to 1.5. They are waves with a little noise: a mask
/// then holds for stretches of cells, as in a flow, and no two cells tie.
Values make_storage(std::size_t size);

/// `storage` must have room for `shape.stored()` values, or twice that if the solution is read.
State make_state(const Values& storage, const Shape& shape);

}  // namespace bench
