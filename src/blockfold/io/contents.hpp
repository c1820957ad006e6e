#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <blockfold/core/ranks.hpp>
#include <blockfold/detail/mesh/layout/layout.hpp>

// What passes between the templates of the HDF5 component and its compiled part, which has no Kokkos.

namespace blockfold {

struct SnapshotOptions {
  double time = 0;
  std::int64_t step = 0;
  /// From 0, for no compression, to 9.
  int gzip = 0;
  /// Whether to write PATH.xdmf too, for ParaView and VisIt.
  bool xdmf = true;
  /// The ranks that write together, if no mesh knows them.
  Ranks ranks = Ranks();  // NOLINT(readability-redundant-member-init): or -Wextra warns where it is left out.
};

struct SnapshotField {
  std::string name;
  /// "float64", "int32", "bool" and so on.
  std::string type;
  /// False for a lone block.
  bool on_mesh = false;
  /// For each axis: the ghosts on each side, and 1 if the values are on faces.
  std::vector<int> ghosts;
  std::vector<int> staggered;
  /// The interior of the lone block, or of the largest on the mesh.
  std::vector<std::int64_t> sizes;
};

namespace detail {

/// A field's cells in this process, on the host. Each block is contiguous, with its ghosts.
struct HostCells {
  std::vector<void*> blocks;
  std::shared_ptr<const void> owner;
};

struct StoredMesh {
  layout::Domain domain;
  std::vector<layout::Block> blocks;
  /// Empty, or the own faces of each block.
  std::vector<layout::Faces> faces;

  int first_axis() const { return layout::axes - domain.rank; }
};

}  // namespace detail
}  // namespace blockfold
