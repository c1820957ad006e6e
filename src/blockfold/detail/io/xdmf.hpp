#pragma once

#include <ostream>
#include <string>
#include <vector>

#include <blockfold/detail/io/number_type.hpp>
#include <blockfold/detail/io/reader.hpp>

namespace blockfold::detail {

/// Describes the snapshot `file_name`, in the same folder, in XDMF 2. `elements` has each field's type.
void write_xdmf(std::ostream& out, const std::string& file_name, const SnapshotHeader& header,
                const std::vector<NumberType>& elements);

}  // namespace blockfold::detail
