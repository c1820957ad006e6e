#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include <blockfold/detail/formats/stream/dataset.hpp>

namespace blockfold::formats::detail {

/// Where a block's components are, one after another, in a dataset of one axis.
struct FlatBlock {
  int dataset = 0;
  /// Of the first stored cell of the first component.
  std::int64_t offset = 0;
  /// The interior and the ghosts on each side. With fewer than three axes, the first are unused.
  std::array<std::int64_t, 3> sizes{};
  std::array<std::int64_t, 3> ghosts{};
};

/// Such blocks as the array (component, block, axes of cells), without their ghosts. They may differ in size,
/// and what lies beyond a smaller one reads as 0.
class FlatBlocks final : public StoredCells {
 public:
  /// The datasets have one type, and are long enough for the blocks.
  FlatBlocks(const hdf5::File& file, const std::vector<std::string>& datasets,
             std::shared_ptr<const std::vector<FlatBlock>> blocks);

  NumberType element() const override { return datasets_[0].element(); }
  bool needs_one_reader() const override;
  std::int64_t scratch_bytes() const override;
  void read(const Slab& slab, std::byte* cells, Scratch& scratch) const override;

 private:
  void read_part(const FlatBlock& block, std::int64_t component, const Slab& box, std::byte* cells,
                 Scratch& scratch) const;

  std::deque<Dataset> datasets_;
  std::shared_ptr<const std::vector<FlatBlock>> blocks_;
};

}  // namespace blockfold::formats::detail
