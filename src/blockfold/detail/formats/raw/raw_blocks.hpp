#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <blockfold/detail/formats/raw/numbers.hpp>
#include <blockfold/detail/formats/stream/stored_cells.hpp>
#include <blockfold/formats/field.hpp>

namespace blockfold::formats::detail {

/// Where a block's numbers are. Its reader has seen that the file is long enough for them.
struct RawBlock {
  /// In the set of files.
  int file = 0;
  /// In bytes, of the first stored cell of the first component.
  std::int64_t offset = 0;
  /// Ghosts included, last axis fastest. With fewer than three axes, the first sizes are 1.
  std::array<std::int64_t, 3> sizes{1, 1, 1};
  /// In numbers, as is the distance between components. Each is at least the next one's times its size.
  std::array<std::int64_t, 3> strides{};
  std::int64_t component_stride = 0;

  /// Each component is a whole array, and the next one follows it.
  static RawBlock planar(int file, std::int64_t offset, const Shape& sizes);

  /// The components of a cell are side by side.
  static RawBlock interleaved(int file, std::int64_t offset, const Shape& sizes, std::int64_t components);
};

/// Blocks of plain numbers in files, as the array (component, block, up to three axes of cells). Blocks may
/// differ in size, and what lies beyond a smaller one reads as 0.
class RawBlocks final : public StoredCells {
 public:
  RawBlocks(std::shared_ptr<const FileSet> files, Encoding encoding, std::vector<RawBlock> blocks);

  const Encoding& encoding() const { return encoding_; }

  NumberType element() const override { return encoding_.type; }
  std::int64_t scratch_bytes() const override;
  void read(const Slab& slab, std::byte* cells, Scratch& scratch) const override;

 private:
  class Transfer;

  std::shared_ptr<const FileSet> files_;
  Encoding encoding_;
  std::vector<RawBlock> blocks_;
};

/// One component of the blocks as a field, with the grid, the sizes and the ghosts of `model`.
Field raw_field(const std::string& name, const Field& model, std::shared_ptr<const RawBlocks> blocks,
                std::int64_t component);

}  // namespace blockfold::formats::detail
