#pragma once

#include <cstdint>

#include <blockfold/detail/formats/readers/netcdf/variables.hpp>

namespace blockfold::formats::detail::netcdf {

/// The corners of the cells of a curvilinear or an unstructured grid.
struct Corners {
  /// Their last axis counts the corners.
  Member latitudes;
  Member longitudes;
  /// Of the coordinates, in radians.
  double unit = 1;
};

/// The areas of cells on a sphere, whose sides are great circles. They take far longer to find than to use,
/// so they are found when they are first read, and kept. `model` has their cells.
Field areas_within(const Library& library, const Corners& corners, double radius, const Field& model);

}  // namespace blockfold::formats::detail::netcdf
