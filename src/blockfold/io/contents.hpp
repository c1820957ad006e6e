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

/// The options of `write_snapshot`.
struct SnapshotOptions {
  /// The simulation's time, which is stored in the file.
  double time = 0;
  /// The simulation's step, which is stored in the file.
  std::int64_t step = 0;
  /// The level of compression, from 0 for none to 9.
  int gzip = 0;
  /// Whether to write PATH.xdmf too, for ParaView and VisIt.
  bool xdmf = true;
  /// The ranks that write together, if no mesh knows them.
  Ranks ranks = Ranks();  // NOLINT(readability-redundant-member-init): or -Wextra warns where it is left out.
};

/// The description of one field in a snapshot, as `Snapshot::fields` gives it.
struct SnapshotField {
  /// The name by which the field is read.
  std::string name;
  /// The type of a cell, such as "float64", "int32" or "bool".
  std::string type;
  /// True for a mesh array, and false for a `Block` that was written by itself.
  bool on_mesh = false;
  /// For each axis, the number of ghost cells on each side.
  std::vector<int> ghosts;
  /// For each axis, 1 if the values are on its faces, and otherwise 0.
  std::vector<int> staggered;
  /// The interior cells on each axis of the `Block`, or of the mesh's largest block.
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
