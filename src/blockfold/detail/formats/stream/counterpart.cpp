#include <blockfold/detail/formats/stream/counterpart.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>

namespace blockfold::formats::detail {
namespace {

namespace layout = blockfold::detail::layout;

bool have_same_blocks(const Grid& left, const Grid& right) {
  if (left.rank() != right.rank() || left.blocks() != right.blocks()) return false;
  for (std::int64_t block = 0; block < left.blocks(); ++block) {
    if (left.levels[block] - left.coarsest != right.levels[block] - right.coarsest) return false;
    for (int axis = 0; axis < left.rank(); ++axis) {
      if (left.line(block, axis).first != right.line(block, axis).first ||
          left.line(block, axis).cells != right.line(block, axis).cells)
        return false;
    }
  }
  return true;
}

/// A box of a block, in the indices of its level.
layout::Region on_level(const Grid& grid, std::int64_t block, const Slab& box) {
  layout::Region region;
  for (int axis = 0; axis < grid.rank(); ++axis) {
    region.begin[axis] = grid.line(block, axis).first + box.begin[axis];
    region.end[axis] = region.begin[axis] + box.count[axis];
  }
  return region;
}

/// The same box, in the indices of a block of another grid.
Slab moved(Slab box, const Grid& from, std::int64_t from_block, const Grid& to, std::int64_t to_block) {
  for (int axis = 0; axis < from.rank(); ++axis)
    box.begin[axis] += from.line(from_block, axis).first - to.line(to_block, axis).first;
  return box;
}

Slab in_block(std::int64_t block, Slab box) {
  box.begin.insert(box.begin.begin(), block);
  box.count.insert(box.count.begin(), 1);
  return box;
}

/// Compares the coordinates of two grids, to the precision that they were stored in or the user's tolerance.
class Aligner {
 public:
  Aligner(const Grid& a, const Grid& b, const Tolerance& tolerance) : a_(&a), b_(&b), tolerance_(&tolerance) {
    for (int axis = 0; a.has_positions && b.has_positions && axis < a.rank(); ++axis) {
      const auto [lower, upper] = a.span(axis);
      sizes_.push_back(std::max(std::fabs(lower), std::fabs(upper)));
    }
  }

  /// How the coordinates of the same cells differ in a block of each, or "".
  std::string mismatch(std::int64_t a_block, const Slab& in_a, std::int64_t b_block, const Slab& in_b) const {
    for (int axis = 0; axis < std::ssize(sizes_); ++axis) {
      const Line& a = a_->line(a_block, axis);
      const Line& b = b_->line(b_block, axis);
      if (a.positions.empty() || b.positions.empty() || a_->extent(axis).is_time) continue;
      // With room for the roundings of the codes that computed them. No tolerance moves a cell by more than a
      // hundredth of its width.
      const double slack = std::max({16 * a_->epsilon, 16 * b_->epsilon, 0x1p-42}) * sizes_[axis] +
                           std::min(tolerance_->absolute + tolerance_->relative * sizes_[axis],
                                    (a.upper - a.lower) / static_cast<double>(a.cells) / 100);
      bool agree = a.cells > 1 || b.cells > 1 || std::fabs(a.lower - b.lower) <= slack;
      for (std::int64_t index = 0; agree && index < in_a.count[axis]; ++index)
        agree =
            std::fabs(a.position(in_a.begin[axis] + index) - b.position(in_b.begin[axis] + index)) <= slack;
      if (!agree) return "their coordinates differ in " + a_->axes[axis].name;
    }
    return "";
  }

 private:
  const Grid* a_;
  const Grid* b_;
  const Tolerance* tolerance_;
  /// The largest magnitude of a coordinate along each axis, if both grids have them.
  std::vector<double> sizes_;
};

bool differ_in_geometry(const Grid& a, const Grid& b) {
  return a.has_positions && b.has_positions && a.axes != b.axes;
}

}  // namespace

std::string compare_blocks(const Grid& a, const Grid& b, const Tolerance& tolerance) {
  if (!have_same_blocks(a, b)) return "their blocks differ";
  if (differ_in_geometry(a, b)) return "their geometries differ";
  const Aligner aligner(a, b, tolerance);
  for (std::int64_t block = 0; block < a.blocks(); ++block) {
    for (const Slab& part : a.counted(block)) {
      if (std::string why = aligner.mismatch(block, part, block, part); !why.empty()) return why;
    }
  }
  return "";
}

Field with_axes_of(Field field, const Field& other) {
  const int more = other.grid->rank() - field.grid->rank();
  if (more <= 0 || !other.grid->is_mesh) return field;
  Grid grid = *field.grid;
  grid.axes.insert(grid.axes.begin(), other.grid->axes.begin(), other.grid->axes.begin() + more);
  grid.extents = std::vector<Extent>(more);
  std::ranges::copy(field.grid->extents, std::back_inserter(grid.extents));
  grid.line_numbers.clear();
  for (std::int64_t block = 0; block < grid.blocks(); ++block) {
    grid.line_numbers.insert(grid.line_numbers.end(), more, static_cast<int>(grid.lines.size()));
    for (int axis = 0; axis < field.grid->rank(); ++axis)
      grid.line_numbers.push_back(field.grid->line_number(block, axis));
  }
  grid.lines.push_back({0, 1, 1, 0, 1, {}, {1}});
  for (auto& [block, parts] : grid.parts) {
    for (Slab& part : parts) {
      part.begin.insert(part.begin.begin(), more, 0);
      part.count.insert(part.count.begin(), more, 1);
    }
  }
  field.grid = std::make_shared<Grid>(std::move(grid));
  field.sizes.insert(field.sizes.begin(), more, 1);
  field.ghosts.insert(field.ghosts.begin(), more, 0);
  field.axes.insert(field.axes.begin() + 1, more, -1);
  return field;
}

Counterpart::Counterpart(const Field& own, const Input& input, const Field& other, const Tolerance& tolerance)
    : own_(&own),
      reader_(input, other),
      same_blocks_(own.sizes == other.sizes && have_same_blocks(*own.grid, *other.grid)) {
  const Grid& grid = *other.grid;
  if (!same_blocks_ && (grid.rank() != own.grid->rank() || grid.rank() > layout::axes ||
                        (!grid.is_mesh && !own.grid->is_mesh))) {
    mismatch_ = "their shapes differ";
    return;
  }
  std::map<int, std::vector<layout::Region>> boxes;
  for (std::int64_t block = 0; !same_blocks_ && block < grid.blocks(); ++block) {
    Slab whole{Shape(grid.rank()), {}};
    for (int axis = 0; axis < grid.rank(); ++axis) whole.count.push_back(grid.line(block, axis).cells);
    boxes[grid.levels[block] - grid.coarsest].push_back(on_level(grid, block, whole));
    levels_[grid.levels[block] - grid.coarsest].second.push_back(block);
  }
  for (const auto& [level, regions] : boxes) levels_[level].first = layout::RegionTree(regions);
  mismatch_ = find_mismatch(tolerance);
}

std::vector<Counterpart::Overlap> Counterpart::overlaps(std::int64_t block, const Slab& box) const {
  const Grid& grid = *own_->grid;
  const Field& other = reader_.field();
  std::vector<std::int64_t> near;
  if (same_blocks_) {
    near.push_back(block);
  } else if (const auto level = levels_.find(grid.levels[block] - grid.coarsest); level != levels_.end()) {
    std::vector<int> found;
    level->second.first.find(on_level(grid, block, box), found);
    for (const int number : found) near.push_back(level->second.second[number]);
  }
  std::vector<Overlap> all;
  for (const std::int64_t theirs : near) {
    if (!other.is_allocated(theirs)) continue;
    for (const Slab& there : other.grid->counted(theirs, moved(box, grid, block, *other.grid, theirs)))
      all.push_back({theirs, moved(there, *other.grid, theirs, grid, block), there});
  }
  return all;
}

std::string Counterpart::find_mismatch(const Tolerance& tolerance) const {
  const Grid& grid = *own_->grid;
  const Grid& other = *reader_.field().grid;
  if (differ_in_geometry(grid, other)) return "their geometries differ";
  const Aligner aligner(grid, other, tolerance);
  if (own_->cells() != reader_.field().cells()) return "their numbers of cells differ";
  for (std::int64_t block = 0; block < grid.blocks(); ++block) {
    for (const Slab& counted : grid.counted(block)) {
      if (!own_->is_allocated(block)) continue;
      std::int64_t unmatched = cells_in(counted.count);
      for (const auto& [theirs, here, there] : overlaps(block, counted)) {
        unmatched -= cells_in(here.count);
        if (std::string why = aligner.mismatch(block, here, theirs, there); !why.empty()) return why;
      }
      if (unmatched != 0) return "their meshes, or the blocks that are allocated, differ";
    }
  }
  return "";
}

void Counterpart::read(const Batch& batch, Room& room) const {
  const Slab& piece = batch.piece;
  if (same_blocks_) return reader_.read(piece, room.column, room.scratch);
  room.column.numbers = reader_.numbers();
  room.column.is_extended = reader_.is_extended();
  std::fill_n(room.column.extended.room_for(batch.size), reader_.is_extended() ? batch.size : 0, 0);
  std::fill_n(room.column.values.room_for(batch.size), batch.size, 0);
  std::fill_n(room.column.integers.room_for(batch.size), reader_.numbers() != Numbers::real ? batch.size : 0,
              0);
  const Slab box{{piece.begin.begin() + 1, piece.begin.end()}, {piece.count.begin() + 1, piece.count.end()}};
  for (std::int64_t block = piece.begin[0]; block < piece.begin[0] + piece.count[0]; ++block) {
    for (const auto& [theirs, here, there] : overlaps(block, box)) {
      reader_.read(in_block(theirs, there), room.part, room.scratch);
      const Slab place = in_block(block, here);
      copy_box(place, sizeof(double), room.part.values.data(), place, room.column.values.data(), piece);
      if (reader_.is_extended())
        copy_box(place, sizeof(long double), room.part.extended.data(), place, room.column.extended.data(),
                 piece);
      if (reader_.numbers() != Numbers::real)
        copy_box(place, sizeof(std::int64_t), room.part.integers.data(), place, room.column.integers.data(),
                 piece);
    }
  }
}

}  // namespace blockfold::formats::detail
