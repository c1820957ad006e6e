#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <blockfold/detail/io/number_type.hpp>
#include <blockfold/io/contents.hpp>

namespace blockfold::detail {

struct FieldToWrite {
  /// On a mesh the writer works out `sizes`.
  SnapshotField about;
  NumberType element;
  std::shared_ptr<const layout::Layout> layout;
  /// Why it cannot be written, if it cannot. That waits until all ranks can hear of it.
  std::string problem;
  std::function<HostCells()> fetch;
};

void write_file(const std::string& path, std::vector<FieldToWrite> fields, const SnapshotOptions& options);

}  // namespace blockfold::detail
