#pragma once

#include "support/projections.hpp"

namespace test {

/// A grid for `three_levels` on which no two shares of a cell are equal.
inline bf::Grid<3> stretched_ball() {
  return {{bf::Axis(6, 0, 6), bf::Axis(8, 0, 3), bf::Axis::geometric(20, 0.5, 2, 1.05)},
          bf::Geometry::spherical};
}

struct OtherValue {
  KOKKOS_FUNCTION double operator()(double value) const { return (value - 0.25) / 3; }
};

template <class Field>
auto other_values(const Field& field) {
  return bf::map(OtherValue{}, field);
}

struct ReadArray {
  Array<double> array;

  KOKKOS_FUNCTION double operator()(int block, int k, int j, int i) const { return array(block, k, j, i); }
};

/// The array as a field of the default execution space.
inline auto on_device(const Array<double>& array) { return bf::field(array.mesh(), ReadArray{array}); }

}  // namespace test
