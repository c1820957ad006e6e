#pragma once

#include <cstdint>
#include <vector>

#include <blockfold/detail/formats/shapes.hpp>
#include <blockfold/detail/formats/stream/stored_cells.hpp>
#include <blockfold/formats/field.hpp>

namespace blockfold::formats::detail {

/// A field cut into what one thread takes at a time: a piece, or the pieces of a chunk.
class Jobs {
 public:
  /// The field must outlive them.
  Jobs(const Field& field, const StoredCells& cells);

  /// For a field that is in no file. Each block is cut into boxes of a shape of its own.
  Jobs(const Field& field, std::vector<Shape> shapes);

  std::int64_t size() const { return series_.back().first_job; }

  /// Where a rank's jobs begin, and the previous rank's end. The ranks get about as many cells.
  std::int64_t first_of(int rank, int ranks) const;

  /// A box of blocks and interior cells.
  Slab operator[](std::int64_t index) const;

 private:
  /// Blocks that follow each other, and are read with the same sizes.
  struct Series {
    std::int64_t first_block;
    std::int64_t first_job;
    double cells_before;
  };

  Slab box_of(std::int64_t first_block, std::int64_t end_block) const;
  Tiling tiling_of(std::int64_t first_block, std::int64_t end_block) const;
  void add_series(std::int64_t end_block);

  const Field* field_;
  /// For the blocks, and then for the cells: the chunks, and where the field begins among them.
  Shape unit_;
  Shape origin_;
  /// Whether small blocks are read as if they were as large as the rest, because they share chunks so.
  bool is_padded_ = false;
  /// For each block, if they are given.
  std::vector<Shape> shapes_;
  /// The last has no blocks, and ends the one before.
  std::vector<Series> series_;
};

}  // namespace blockfold::formats::detail
