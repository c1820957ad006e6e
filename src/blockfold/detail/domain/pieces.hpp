#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include <blockfold/core/box.hpp>
#include <blockfold/detail/domain/traversal.hpp>
#include <blockfold/detail/support/mirrored.hpp>

// The cells of many blocks, as one sequence of boxes. A box's first axis numbers the blocks, so a run of
// equal blocks is a single box. A cell's place counts the cells before it in the sequence. A traversal
// orders the cells within each box, and leaves the boxes in their order.

namespace blockfold::detail {

template <int Rank>
struct Piece {
  Box<Rank> box;
  /// The place of its first cell.
  std::int64_t first;

  std::int64_t block_cells() const { return box.size() / box.extent(0); }
};

/// What a reducer is told of a cell in place of its position.
template <int Rank>
struct PieceCell {
  std::int64_t place;
  Coordinates<Rank> cell;

  KOKKOS_FUNCTION operator std::int64_t() const { return place; }
};

template <int Rank>
struct Pieces {
  /// None is empty, except one more that follows the last.
  Mirrored<Piece<Rank>> list;
  std::int64_t count = 0;
  std::int64_t cells = 0;
  /// The greatest common divisor of the rows' lengths.
  int row_multiple = 0;
  /// How many rows there are if they run along the blocks' numbers.
  std::int64_t rows_across = 0;
  /// How many cells the largest has.
  std::int64_t largest = 0;
  /// A guide table (Chen and Asau): entry n is the piece that holds the place `n << guide_shift`.
  Mirrored<int> guide{};
  int guide_shift = 0;

  /// The piece that holds a place, if there are several. The guide has as many entries as there are pieces,
  /// so the average place is at most one step from its entry's piece.
  KOKKOS_FORCEINLINE_FUNCTION const Piece<Rank>& look_up(std::int64_t place) const {
    const Piece<Rank>* piece = &list[guide[place >> guide_shift]];
    while (place >= piece[1].first) ++piece;
    return *piece;
  }

  /// The piece that holds a place, which is `from` or a later one.
  KOKKOS_FUNCTION const Piece<Rank>* find(std::int64_t place, const Piece<Rank>* from = nullptr) const {
    if (from == nullptr) from = list.data();
    if (place < from[1].first) return from;
    ++from;
    if (place < from[1].first) return from;
    for (std::int64_t size = list.data() + count - from; size > 1;) {
      const std::int64_t half = size / 2;
      if (from[half].first <= place) from += half;
      size -= half;
    }
    return from;
  }

  template <Traversal Order = Traversal::last_fastest>
  KOKKOS_FUNCTION PieceCell<Rank> at(std::int64_t place) const {
    const Piece<Rank>& piece = *find(place);
    return {place, arrange<Order>(cell_at(arrange<Order>(piece.box), place - piece.first))};
  }
};

/// As for a box. A row across blocks ends where their shape changes, and very short rows cost more than
/// following memory saves, so then the blocks are taken one at a time.
template <Layout Memory, int Rank, class Action>
void follow_memory([[maybe_unused]] const Pieces<Rank>& pieces, [[maybe_unused]] Traversal order,
                   const Action& action) {
  [[maybe_unused]] constexpr int least_mean_row = 3;
  if constexpr (Memory == Layout::right) {
    action(TraversalTag<Traversal::last_fastest>{});
  } else if ((Memory == Layout::left || order == Traversal::first_fastest) &&
             pieces.cells >= least_mean_row * pieces.rows_across) {
    action(TraversalTag<Traversal::first_fastest>{});
  } else if (Memory == Layout::left || order != Traversal::last_fastest) {
    action(TraversalTag<Rank == 2 ? Traversal::last_fastest : Traversal::second_fastest>{});
  } else if constexpr (Memory == Layout::strided) {
    action(TraversalTag<Traversal::last_fastest>{});
  }
}

/// A domain of many blocks. Like a `Box` it has a `rank`, a `size()`, `==` and `to_string`.
template <class Domain>
concept Piecewise = requires(const Domain& domain) { pieces_of(domain); };

/// How many indices a cell of the domain has.
template <class Domain>
inline constexpr int index_count = Domain::rank + (Piecewise<Domain> ? 1 : 0);

template <int Rank>
class PieceList {
 public:
  void add(const Box<Rank>& box) {
    if (box.empty()) return;
    if (!list_.empty() && continues(list_.back().box, box)) {
      list_.back().box.end[0] = box.end[0];
    } else {
      list_.push_back({box, cells_});
      rows_across_ += list_.back().block_cells();
    }
    cells_ += box.size();
    row_multiple_ = std::gcd(row_multiple_, static_cast<int>(box.extent(Rank - 1)));
  }

  std::int64_t cells() const { return cells_; }

  Pieces<Rank> store(Storage& storage) && {
    Pieces<Rank> pieces;
    pieces.count = std::ssize(list_);
    pieces.cells = cells_;
    pieces.row_multiple = row_multiple_;
    pieces.rows_across = rows_across_;
    for (const Piece<Rank>& piece : list_) pieces.largest = std::max(pieces.largest, piece.box.size());
    list_.push_back({{}, cells_});
    if (pieces.count > 1) {
      while (cells_ >> pieces.guide_shift > 2 * pieces.count) ++pieces.guide_shift;
      pieces.guide = storage.mirror(guide(pieces.guide_shift));
    }
    pieces.list = storage.mirror(std::move(list_));
    return pieces;
  }

 private:
  std::vector<int> guide(int shift) const {
    std::vector<int> entries(((cells_ - 1) >> shift) + 1);
    int piece = 0;
    for (std::int64_t entry = 0; entry < std::ssize(entries); ++entry) {
      while (entry << shift >= list_[piece + 1].first) ++piece;
      entries[entry] = piece;
    }
    return entries;
  }

  static bool continues(Box<Rank> earlier, const Box<Rank>& box) {
    earlier.begin[0] = earlier.end[0];
    earlier.end[0] = box.end[0];
    return earlier == box;
  }

  std::vector<Piece<Rank>> list_;
  std::int64_t cells_ = 0;
  int row_multiple_ = 0;
  std::int64_t rows_across_ = 0;
};

}  // namespace blockfold::detail
