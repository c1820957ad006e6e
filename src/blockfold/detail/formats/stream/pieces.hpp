#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <blockfold/detail/formats/stream/batch.hpp>
#include <blockfold/formats/stream.hpp>

namespace blockfold::formats::detail {

/// Makes a piece of each block in a batch. It is one thread's.
class Pieces {
 public:
  Pieces(const Grid& grid, bool has_volumes) : grid_(&grid), has_volumes_(has_volumes), lines_(grid.rank()) {}

  /// Of the batch's block of this number, from 0. It lasts until the next call, and is null if no cell
  /// counts.
  const Piece* cut(const Batch& batch, std::int64_t number, std::span<const double* const> values);

 private:
  /// A block that is smaller than the others is stored with padding.
  void drop_padding(const Batch& batch);

  const Grid* grid_;
  bool has_volumes_;
  Piece piece_;
  std::vector<Piece::Line> lines_;
  std::vector<const double*> values_;
  Buffer<double> packed_values_;
  Buffer<std::uint8_t> packed_mask_;
};

}  // namespace blockfold::formats::detail
