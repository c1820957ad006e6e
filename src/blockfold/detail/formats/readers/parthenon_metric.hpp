#pragma once

#include <blockfold/detail/formats/readers/mesh_builder.hpp>

namespace blockfold::formats::detail {

/// Codes with a geometry of their own keep Parthenon's Cartesian coordinates, and name theirs elsewhere.
Metric parthenon_metric(const File& file);

/// Whether the code ignores the bounds of an angle along which the mesh has one cell, so that they mean
/// nothing.
bool ignores_unused_angles(const File& file);

}  // namespace blockfold::formats::detail
