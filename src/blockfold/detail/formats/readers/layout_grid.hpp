#pragma once

#include <vector>

#include <blockfold/detail/mesh/layout/layout.hpp>
#include <blockfold/formats/grid.hpp>
#include <blockfold/io/contents.hpp>

namespace blockfold::formats::detail {

namespace layout = blockfold::detail::layout;
using blockfold::detail::StoredMesh;

/// The grid of a mesh, whose own code says which cells count and how large they are. `marks` is 1 for each
/// axis whose values are on faces, or empty. Throws if blocks overlap, or cover part of a cell.
Grid grid_of(const StoredMesh& mesh, const layout::Layout& blocks, const std::vector<int>& marks);

}  // namespace blockfold::formats::detail
