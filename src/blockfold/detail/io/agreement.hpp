#pragma once

#include <vector>

#include <blockfold/detail/io/reader.hpp>
#include <blockfold/detail/io/writer.hpp>

namespace blockfold::detail {

/// What the ranks are about to write. Collective: it throws on all unless their fields are sound and the
/// same, and each block of the mesh is on one of them.
SnapshotHeader agree_on_header(const std::vector<FieldToWrite>& fields, const SnapshotOptions& options,
                               const layout::Layout* layout, const Ranks& ranks);

}  // namespace blockfold::detail
