#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/detail/mesh/layout/region_tree.hpp>

#include <blockfold/detail/formats/stream/averages.hpp>
#include <blockfold/detail/formats/stream/common_grid.hpp>
#include <blockfold/detail/formats/stream/field_reader.hpp>
#include <blockfold/formats/compare.hpp>

namespace blockfold::formats::detail {

/// If a mesh has more axes, the field with as many: one cell along each that it lacks, and no coordinate.
Field with_axes_of(Field field, const Field& other);

/// How two grids differ, or "" if they have the same blocks in the same order.
std::string compare_blocks(const Grid& a, const Grid& b, const Tolerance& tolerance);

/// For the pieces of one field, reads the same cells of another, whose blocks may have other sizes. On
/// a common grid the other's cells may also be finer, and are then averaged.
class Counterpart {
 public:
  /// One thread's.
  struct Room {
    Column column;
    Column part;
    FieldReader::Scratch scratch;
    std::vector<Shares> shares;
    Averages<double> averages;
    Averages<StoredNumber> extended_averages;
  };

  Counterpart(const Field& own, const Input& input, const Field& other, const Tolerance& tolerance);

  /// `other` is one side of the grid. Its cells are weighed by their volumes, or else by their widths.
  Counterpart(const CommonGrid& common, int side, const Input& input, const Field& other);

  /// How their cells differ, or "" if they are the same.
  const std::string& mismatch() const { return mismatch_; }

  const FieldReader& reader() const { return reader_; }

  /// The most that a `Room` takes.
  std::int64_t buffer_bytes() const;

  /// For a block of a common grid: how many of the other's cells it has, and the shape of a box whose cells
  /// the other's reader can read well at once.
  std::pair<std::int64_t, Shape> demand(std::int64_t block) const;

  /// Sets `room.column` for all the cells of a batch that count.
  void read(const Batch& batch, Room& room) const;

 private:
  /// Some cells that count in both, in the indices of each one's block.
  struct Overlap {
    std::int64_t block;
    Slab own;
    Slab other;
    /// On a common grid, the number of the other's part.
    int part = 0;
  };

  std::vector<Overlap> overlaps(std::int64_t block, const Slab& box) const;
  std::vector<Overlap> nested_overlaps(std::int64_t block, const Slab& box) const;
  std::string find_mismatch(const Tolerance& tolerance) const;

  void copy(const Batch& batch, std::int64_t block, const std::vector<Overlap>& all, Room& room) const;
  void average(const Batch& batch, const std::vector<Overlap>& all, Room& room) const;

  template <class Value>
  void add_up(const Batch& batch, const std::vector<Overlap>& all, Room& room,
              Averages<Value>& averages) const;

  const Field* own_;
  FieldReader reader_;
  bool same_blocks_ = false;
  /// By the level, from the coarsest: where the other's blocks are, and their numbers.
  std::map<int, std::pair<blockfold::detail::layout::RegionTree, std::vector<std::int64_t>>> levels_;
  std::string mismatch_;

  const CommonGrid* common_ = nullptr;
  const RuledGrid* ruled_ = nullptr;
  /// For each axis, a power of two that brings the weights of the other's cells near to 1.
  std::vector<double> scales_;
  /// Of the reader's own jobs, within a block.
  Shape job_shape_;
};

}  // namespace blockfold::formats::detail
