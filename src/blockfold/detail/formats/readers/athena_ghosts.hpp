#pragma once

#include <cstdint>
#include <optional>

#include "cli/formats/mesh_builder.hpp"

namespace cli {

/// The width of the ghosts in an Athena++ file that does not describe its mesh. Ghosts repeat the cells of
/// the next block, so the first variable of a dataset reveals them. It returns nothing if no two blocks of a
/// level meet where that variable varies.
std::optional<std::int64_t> ghosts_from_values(const Stored& dataset, const MeshBuilder& mesh);

}  // namespace cli
