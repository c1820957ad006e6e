#pragma once

#include <optional>

#include <blockfold/detail/formats/readers/vtk_file.hpp>
#include <blockfold/mesh/geometry.hpp>

namespace blockfold::formats::detail {

/// The coordinates in a geometry whose product is a structured grid's Cartesian points, if there are such,
/// and they increase. With `is_trusted` only some rows of the points are checked, and otherwise all.
std::optional<PointLines> lines_of_points(const RawFile& file, const VtkFile& vtk,
                                          blockfold::Geometry geometry, bool is_trusted);

}  // namespace blockfold::formats::detail
