#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <blockfold/detail/formats/readers/format.hpp>

namespace blockfold::formats::detail {

/// Each block's number along x1, x2 and x3 on its level, from a FLASH file's tree. Only the roots are placed
/// by their `boxes`, which may be too coarse for the rest. It is empty unless the file has a whole tree.
std::vector<std::int64_t> locations_from_tree(const File& file, const Stored& boxes,
                                              std::span<const int> levels, int rank);

}  // namespace blockfold::formats::detail
