#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <blockfold/detail/formats/stream/ruled_grid.hpp>

namespace blockfold::formats::detail {

/// The finest cells onto which two fields can both be averaged. Along each axis, a cell is that of whichever
/// field is coarser there, and has that field's index and position. The fields are the sides 0 and 1.
class CommonGrid {
 public:
  /// The fields must outlive it.
  CommonGrid(const Field& a, const Field& b, const Tolerance& tolerance);
  CommonGrid(const CommonGrid&) = delete;
  CommonGrid& operator=(const CommonGrid&) = delete;
  ~CommonGrid() = default;

  /// Why there are no such cells, or "". Nothing else may be used unless it is empty.
  const std::string& mismatch() const { return mismatch_; }

  /// A field of doubles that has these cells, and is in no file.
  const Field& field() const { return field_; }

  const RuledGrid& side(int number) const { return sides_[number]; }

  /// Whether a side is finer anywhere.
  bool averages(int side) const { return averages_[side]; }

  /// Whether the indices along an axis come from both sides, and count from coarsest levels that differ.
  bool has_mixed_indices(int axis) const;

  /// All the cells of a block.
  Intervals intervals(std::int64_t block) const;

 private:
  /// Some cells of one of a side's lines.
  struct Origin {
    int side;
    int line;
    Interval cells;
    int level;
  };

  std::string build(const Field& a, const Field& b, const Tolerance& tolerance);
  Origin origin_of(int side, int part, int axis, const Interval& cells) const;

  /// The side that is nowhere finer where two parts meet, or -1.
  int coarser_of(const std::array<Intervals, 2>& pair) const;
  std::string add_blocks();
  std::string add_pair(const std::array<int, 2>& parts, const std::array<Intervals, 2>& pair);
  void add_block(const std::vector<Origin>& origins);
  std::string check_side(int side);
  void describe();

  std::array<RuledGrid, 2> sides_;
  /// The side whose cell is taken where both have the same.
  int preferred_ = 0;
  std::array<bool, 2> averages_{};
  std::shared_ptr<Grid> grid_ = std::make_shared<Grid>();
  Field field_;
  /// For each of the grid's lines.
  std::vector<Origin> origins_;
  /// The number of a line, by its axis, its side, its number there, and its ends.
  std::map<std::array<std::int64_t, 5>, int> known_;
  /// For each axis, whether each side gave it a line.
  std::vector<std::array<bool, 2>> gives_;
  std::string mismatch_;
};

}  // namespace blockfold::formats::detail
