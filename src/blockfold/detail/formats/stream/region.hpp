#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <blockfold/detail/formats/stream/batch.hpp>
#include <blockfold/formats/stream.hpp>

namespace blockfold::formats::detail {

/// The cells of a field's grid that count and are within bounds, in the blocks that some fields all have.
class Region {
 public:
  Region(const Source& source, const Field& field, const std::vector<Bounds>& all_bounds,
         std::vector<const Field*> needed);

  /// Takes the other cells out of the batch's mask. Returns whether anything is left.
  bool mark(Batch& batch) const;

 private:
  bool is_allocated(std::int64_t block) const;

  /// For a line whose positions may be in any order, or repeat.
  void choose_each(int number, const Extent& extent, Range range);
  /// Clears the flags of a block's box at the gaps.
  void clear_gaps(std::int64_t block, const Slab& box, std::uint8_t* flags) const;

  const Field* field_;
  std::vector<const Field*> needed_;
  /// For each of the grid's lines, the cells that are chosen, from the first to before the second.
  std::vector<std::pair<std::int64_t, std::int64_t>> ranges_;
  /// For some lines, runs of cells within that range that are not chosen, in order.
  std::map<int, std::vector<std::pair<std::int64_t, std::int64_t>>> gaps_;
};

}  // namespace blockfold::formats::detail
