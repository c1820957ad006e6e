#pragma once

#include <blockfold/detail/diagnostics/engine.hpp>
#include <blockfold/detail/diagnostics/host/tile.hpp>
#include <blockfold/detail/diagnostics/terms.hpp>

namespace blockfold::detail::diagnostics {

/// Adds a tile to the states of a count, an extreme, a place or a hash. `outputs` is null if there is only
/// one.
void fold_words(const Task& task, const Leaf& leaf, const Tile& tile, const Inputs& inputs,
                const int* outputs, Word* states);

}  // namespace blockfold::detail::diagnostics
