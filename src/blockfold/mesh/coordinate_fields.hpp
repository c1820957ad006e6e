#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cstddef>
#include <string>

#include <blockfold/mesh/mesh_field.hpp>

// Where the cells of a mesh are, as keys for bins.

namespace blockfold {
namespace detail {

template <int Rank>
struct CoordinateOf {
  Mesh<Rank> mesh;
  int axis;

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int block, Indices... indices) const {
    int index = 0;
    int at = 0;
    ((index += at++ == axis ? indices : 0), ...);
    return mesh.position(block, axis, index);
  }
};

template <int Rank>
struct RadiusOf {
  Mesh<Rank> mesh;
  Kokkos::Array<double, Rank> centre;
  /// 1 for an axis that is a length, and 0 for an angle.
  Kokkos::Array<double, Rank> lengths;

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int block, Indices... indices) const {
    double squares = 0;
    int axis = 0;
    ((squares = strict_sum(squares, square(block, axis++, indices))), ...);
    return Kokkos::sqrt(squares);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION double square(int block, int axis, int index) const {
    const double distance = (mesh.position(block, axis, index) - centre[axis]) * lengths[axis];
    return distance * distance;
  }
};

}  // namespace detail

/// Returns the field of each cell's coordinate along `axis` of `mesh`, as `mesh.position` gives it.
template <int Rank>
auto coordinate(const Mesh<Rank>& mesh, int axis) {
  detail::check_axis("coordinate", Rank, axis);
  return field(mesh, detail::CoordinateOf<Rank>{mesh, axis});
}

/// Returns the field of the distance of each cell of `mesh` from the point `centre`, whose coordinates are in
/// the order of the axes. Unless the grid is Cartesian, the point must be the origin.
template <int Rank>
auto radius(const Mesh<Rank>& mesh, const std::array<double, static_cast<std::size_t>(Rank)>& centre = {}) {
  const Geometry geometry = mesh.grid().geometry;
  detail::RadiusOf<Rank> distance{mesh, {}, {}};
  for (int axis = 0; axis < Rank; ++axis) {
    if (geometry != Geometry::cartesian && centre[axis] != 0) {
      detail::fail("radius", "on a grid that is not Cartesian the centre must be the origin, but on axis " +
                                 std::to_string(axis) + " it is " + detail::describe_number(centre[axis]));
    }
    const int from_last = Rank - 1 - axis;
    const bool angle = (geometry == Geometry::spherical && from_last > 0) ||
                       (geometry == Geometry::cylindrical && from_last == 1) ||
                       (geometry == Geometry::cylindrical_rz && from_last == 2);
    distance.centre[axis] = centre[axis];
    distance.lengths[axis] = angle ? 0 : 1;
  }
  return field(mesh, distance);
}

}  // namespace blockfold
