#pragma once

#include <map>
#include <string>
#include <vector>

#include <blockfold/detail/mesh/layout/region_tree.hpp>

#include <blockfold/detail/formats/stream/field_reader.hpp>
#include <blockfold/formats/compare.hpp>

namespace blockfold::formats::detail {

/// If a mesh has more axes, the field with as many: one cell along each that it lacks, and no coordinate.
Field with_axes_of(Field field, const Field& other);

/// How two grids differ, or "" if they have the same blocks in the same order.
std::string compare_blocks(const Grid& a, const Grid& b, const Tolerance& tolerance);

/// For the pieces of one field, reads the same cells of another, whose blocks may have other sizes.
class Counterpart {
 public:
  /// One thread's.
  struct Room {
    Column column;
    Column part;
    FieldReader::Scratch scratch;
  };

  Counterpart(const Field& own, const Input& input, const Field& other, const Tolerance& tolerance);

  /// How their cells differ, or "" if they are the same.
  const std::string& mismatch() const { return mismatch_; }

  /// Sets `room.column` for all the cells of a batch that count.
  void read(const Batch& batch, Room& room) const;

 private:
  /// Some cells that count in both, in the indices of each one's block.
  struct Overlap {
    std::int64_t block;
    Slab own;
    Slab other;
  };

  std::vector<Overlap> overlaps(std::int64_t block, const Slab& box) const;
  std::string find_mismatch(const Tolerance& tolerance) const;

  const Field* own_;
  FieldReader reader_;
  bool same_blocks_;
  /// By the level, from the coarsest: where the other's blocks are, and their numbers.
  std::map<int, std::pair<blockfold::detail::layout::RegionTree, std::vector<std::int64_t>>> levels_;
  std::string mismatch_;
};

}  // namespace blockfold::formats::detail
