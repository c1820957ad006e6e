#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <blockfold/detail/host/load/walk.hpp>
#include <blockfold/detail/support/compiler_hints.hpp>

namespace blockfold::detail::host {

/// Part of a row, or several whole rows of one plane.
struct Patch {
  int length;
  int rows;

  int cells() const { return length * rows; }
};

/// Moves through the cells of a walk, a patch at a time.
template <int Rank, class Index, bool InPieces, Traversal Order>
class PatchCursor {
  using Domain = Box<Rank, Index>;
  static constexpr int column = Rank - 1;
  static constexpr int row = std::max(Rank - 2, 0);

 public:
  template <class Walk>
  PatchCursor(const Walk& walk, std::int64_t place) {
    if constexpr (InPieces) {
      boxes_ = walk.pieces.find(place);
      place -= boxes_->first;
    } else {
      boxes_ = walk.template box<Rank, Index>();
    }
    at_ = cell_at(box(), place);
  }

  const Coordinates<Rank, Index>& at() const { return at_; }

  /// The largest patch from here that has at most so many cells.
  [[gnu::always_inline]] Patch patch(int cells) const {
    const auto room = [&](int axis) { return static_cast<std::int64_t>(box().end[axis]) - at_[axis]; };
    const auto length = static_cast<int>(std::min<std::int64_t>(room(column), cells));
    if (Rank == 1 || length == cells || length != box().extent(column)) return {length, 1};
    return {length, static_cast<int>(room(row) * length <= cells ? room(row) : cells / length)};
  }

  [[gnu::always_inline]] void advance(Patch patch) {
    const Domain& cells = box();
    at_[column] += patch.length;
    BLOCKFOLD_UNROLL(8)
    for (int axis = column; axis > 0; --axis) {
      if (at_[axis] != cells.end[axis]) return;
      at_[axis] = cells.begin[axis];
      at_[axis - 1] += axis == column ? patch.rows : 1;
    }
    if constexpr (InPieces) {
      if (at_[0] == cells.end[0]) at_ = arrange<Order>((++boxes_)->box.begin);
    }
  }

 private:
  /// With its axes in the order of the traversal.
  [[gnu::always_inline]] std::conditional_t<InPieces && Order != Traversal::last_fastest, Domain,
                                            const Domain&>
  box() const {
    if constexpr (!InPieces) {
      return boxes_;
    } else if constexpr (Order == Traversal::last_fastest) {
      return boxes_->box;
    } else {
      return arrange<Order>(boxes_->box);
    }
  }

  /// The piece that it is in, or the only box.
  std::conditional_t<InPieces, const Piece<Rank>*, Domain> boxes_;
  Coordinates<Rank, Index> at_;
};

}  // namespace blockfold::detail::host
