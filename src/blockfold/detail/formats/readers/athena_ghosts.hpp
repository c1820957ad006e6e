#pragma once

#include <cstdint>
#include <optional>

#include <blockfold/detail/formats/readers/mesh_builder.hpp>

namespace blockfold::formats::detail {

/// The width of the ghosts in an Athena++ file that does not describe its mesh. Ghosts repeat the cells of
/// the next block, so the first variable of a dataset reveals them. It returns nothing if no two blocks of a
/// level meet where that variable varies.
std::optional<std::int64_t> ghosts_from_values(const Stored& dataset, const MeshBuilder& mesh);

}  // namespace blockfold::formats::detail
