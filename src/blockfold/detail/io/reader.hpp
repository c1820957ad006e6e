#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/detail/io/number_type.hpp>
#include <blockfold/io/contents.hpp>

namespace blockfold::detail {

namespace hdf5 {
class File;
}

/// All that a snapshot says of itself.
struct SnapshotHeader {
  double time = 0;
  std::int64_t step = 0;
  std::optional<StoredMesh> mesh;
  std::vector<SnapshotField> fields;
};

/// The compiled part of `Snapshot`. It does not communicate.
class Reader {
 public:
  explicit Reader(const std::string& path);

  const SnapshotHeader& header() const { return header_; }

  /// Each of these throws unless the file has such a thing.
  const StoredMesh& mesh(int rank) const;
  const SnapshotField& field(const std::string& name) const;
  const SnapshotField& field(const std::string& name, bool on_mesh, int rank, NumberType element) const;

  /// The first of the blocks that a rank gets, so that each has about as many cells.
  int first_block(int rank, int ranks) const;

  void read_block(const SnapshotField& field, NumberType element, void* cells) const;

  /// Fills this process's blocks of `layout`, which have `ghosts` and are staggered as `staggered` says.
  void read_mesh_field(const SnapshotField& field, NumberType element, const layout::Layout& layout,
                       const layout::Point& staggered, const std::vector<int>& ghosts,
                       const HostCells& cells) const;

 private:
  std::shared_ptr<const hdf5::File> file_;
  SnapshotHeader header_;
};

}  // namespace blockfold::detail
