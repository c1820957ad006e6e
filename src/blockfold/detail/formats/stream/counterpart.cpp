#include <blockfold/detail/formats/stream/counterpart.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>

#include <blockfold/detail/formats/stream/limits.hpp>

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
  Aligner(const Grid& a, const Grid& b, const Tolerance& tolerance) : a_(&a), b_(&b) {
    for (int axis = 0; a.has_positions && b.has_positions && axis < a.rank(); ++axis)
      slacks_.emplace_back(a, b, axis, tolerance);
  }

  /// How the coordinates of the same cells differ in a block of each, or "".
  std::string mismatch(std::int64_t a_block, const Slab& in_a, std::int64_t b_block, const Slab& in_b) const {
    for (int axis = 0; axis < std::ssize(slacks_); ++axis) {
      const Line& a = a_->line(a_block, axis);
      const Line& b = b_->line(b_block, axis);
      if (a.positions.empty() || b.positions.empty() || a_->extent(axis).is_time) continue;
      const double slack = slacks_[axis].for_width((a.upper - a.lower) / static_cast<double>(a.cells));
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
  /// For each axis, if both grids have coordinates.
  std::vector<Slack> slacks_;
};

/// A cell's factor of its volume, or else its width.
double weight_of(const Grid& grid, std::int64_t block, int axis, const Ruler& ruler, std::int64_t cell) {
  if (grid.has_factors) return grid.line(block, axis).factors[cell];
  return ruler.widths.empty() ? static_cast<double>(ruler.step) : ruler.widths[cell];
}

Slab without_block(const Slab& piece) {
  return {{piece.begin.begin() + 1, piece.begin.end()}, {piece.count.begin() + 1, piece.count.end()}};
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

Counterpart::Counterpart(const CommonGrid& common, int side, const Input& input, const Field& other)
    : own_(&common.field()),
      reader_(input, other),
      common_(&common),
      ruled_(&common.side(side)),
      job_shape_(without_block(reader_.jobs()[0]).count) {
  const Intervals first = ruled_->intervals(0);
  for (int axis = 0; axis < other.grid->rank(); ++axis) {
    const double weight = weight_of(*other.grid, ruled_->parts()[0].block, axis, *first[axis].ruler, 0);
    scales_.push_back(std::isnormal(weight) ? std::ldexp(1.0, -std::ilogb(weight)) : 1);
  }
}

std::int64_t Counterpart::buffer_bytes() const {
  constexpr std::int64_t column = 2 * sizeof(double) + sizeof(StoredNumber);
  constexpr std::int64_t averages_and_shares =
      5 * sizeof(double) + sizeof(StoredNumber) + 2 * sizeof(long double);
  return reader_.buffer_bytes() + piece_cells * (column + (common_ != nullptr ? averages_and_shares : 0));
}

std::pair<std::int64_t, Shape> Counterpart::demand(std::int64_t block) const {
  const Slab whole = own_->grid->counted(block)[0];
  const std::vector<Overlap> all = overlaps(block, whole);
  std::int64_t cells = 0;
  for (const Overlap& overlap : all) cells += cells_in(overlap.other.count);
  Shape unit = job_shape_;
  for (std::size_t axis = 0; axis < unit.size(); ++axis)
    unit[axis] = (unit[axis] - 1) / (all[0].other.count[axis] / all[0].own.count[axis]) + 1;
  const std::int64_t ratio = cells / cells_in(whole.count);
  return {cells, Tiling(whole, unit, piece_cells / ratio)[0].count};
}

std::vector<Counterpart::Overlap> Counterpart::nested_overlaps(std::int64_t block, const Slab& box) const {
  const Intervals whole = common_->intervals(block);
  Intervals own = whole;
  for (std::size_t axis = 0; axis < own.size(); ++axis) {
    own[axis].begin += box.begin[axis];
    own[axis].end = own[axis].begin + box.count[axis];
  }
  std::vector<Overlap> all;
  for (const int part : ruled_->parts_meeting(own)) {
    const Intervals theirs = ruled_->intervals(part);
    Overlap& overlap = all.emplace_back(Overlap{ruled_->parts()[part].block, box, box, part});
    for (std::size_t axis = 0; axis < own.size(); ++axis) {
      const Interval here = own[axis].meeting(theirs[axis]);
      const Interval there = theirs[axis].meeting(own[axis]);
      overlap.own.begin[axis] = here.begin - whole[axis].begin;
      overlap.own.count[axis] = here.cells();
      overlap.other.begin[axis] = there.begin;
      overlap.other.count[axis] = there.cells();
    }
  }
  return all;
}

std::vector<Counterpart::Overlap> Counterpart::overlaps(std::int64_t block, const Slab& box) const {
  if (common_ != nullptr) return nested_overlaps(block, box);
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
      for (const auto& [theirs, here, there, part] : overlaps(block, counted)) {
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
  const Slab box = without_block(piece);
  const std::vector<Overlap> all = overlaps(piece.begin[0], box);
  std::int64_t cells = 0;
  for (const Overlap& overlap : all) cells += cells_in(overlap.other.count);
  if (cells > batch.size) return average(batch, all, room);
  if (cells == batch.size && all.size() == 1)
    return reader_.read(in_block(all[0].block, all[0].other), room.column, room.scratch);

  room.column.numbers = reader_.numbers();
  room.column.is_extended = reader_.is_extended();
  std::fill_n(room.column.extended.room_for(batch.size), reader_.is_extended() ? batch.size : 0, 0);
  std::fill_n(room.column.values.room_for(batch.size), batch.size, 0);
  std::fill_n(room.column.integers.room_for(batch.size), reader_.numbers() != Numbers::real ? batch.size : 0,
              0);
  copy(batch, piece.begin[0], all, room);
  for (std::int64_t block = piece.begin[0] + 1; block < piece.begin[0] + piece.count[0]; ++block)
    copy(batch, block, overlaps(block, box), room);
}

void Counterpart::copy(const Batch& batch, std::int64_t block, const std::vector<Overlap>& all,
                       Room& room) const {
  for (const Overlap& overlap : all) {
    reader_.read(in_block(overlap.block, overlap.other), room.part, room.scratch);
    const Slab place = in_block(block, overlap.own);
    const auto copy_cells = [&]<class T>(const Buffer<T>& from, const Buffer<T>& to) {
      copy_box(place, sizeof(T), from.data(), place, to.data(), batch.piece);
    };
    copy_cells(room.part.values, room.column.values);
    if (reader_.is_extended()) copy_cells(room.part.extended, room.column.extended);
    if (reader_.numbers() != Numbers::real) copy_cells(room.part.integers, room.column.integers);
  }
}

/// Each average takes its cells part by part, and in a part in the order of the indices. So neither the
/// pieces nor the chunks change a bit.
template <class Value>
void Counterpart::add_up(const Batch& batch, const std::vector<Overlap>& all, Room& room,
                         Averages<Value>& averages) const {
  const Grid& grid = ruled_->grid();
  const Slab box = without_block(batch.piece);
  const Shape strides = strides_of(box.count);
  const Intervals own = common_->intervals(batch.piece.begin[0]);
  averages.begin(batch.size);
  room.shares.resize(grid.rank());
  for (const Overlap& overlap : all) {
    const Intervals theirs = ruled_->intervals(overlap.part);
    const Tiling tiles(overlap.other, Shape(grid.rank(), 1), piece_cells);
    for (std::int64_t number = 0; number < tiles.size(); ++number) {
      const Slab tile = tiles[number];
      for (int axis = 0; axis < grid.rank(); ++axis) {
        auto& [offsets, weights] = room.shares[axis];
        offsets.resize(tile.count[axis]);
        weights.resize(tile.count[axis]);
        std::int64_t end = own[axis].face_from(theirs[axis].face(tile.begin[axis]) + 1);
        for (std::int64_t index = 0, cell = tile.begin[axis]; index < tile.count[axis]; ++index, ++cell) {
          if (theirs[axis].face(cell) == own[axis].face(end)) ++end;
          offsets[index] = (end - 1 - own[axis].begin - box.begin[axis]) * strides[axis];
          weights[index] = weight_of(grid, overlap.block, axis, *theirs[axis].ruler, cell) * scales_[axis];
        }
      }
      reader_.read(in_block(overlap.block, tile), room.part, room.scratch);
      averages.add(room.part, room.shares);
    }
  }
}

void Counterpart::average(const Batch& batch, const std::vector<Overlap>& all, Room& room) const {
  Column& column = room.column;
  column.numbers = Numbers::real;
  column.is_extended = reader_.is_extended() || reader_.numbers() != Numbers::real;
  double* const values = column.values.room_for(batch.size);
  bool may_have_overflowed = false;
  if (!column.is_extended) add_up(batch, all, room, room.averages);
  for (std::int64_t index = 0; !column.is_extended && index < batch.size; ++index) {
    values[index] = room.averages[index];
    may_have_overflowed |= !std::isfinite(values[index]) && room.averages.has_cells(index);
  }
  if (!column.is_extended && !may_have_overflowed) return;
  add_up(batch, all, room, room.extended_averages);
  StoredNumber* const extended = column.extended.room_for(batch.size);
  for (std::int64_t index = 0; index < batch.size; ++index) {
    extended[index] = room.extended_averages[index];
    if (column.is_extended || !std::isfinite(values[index]))
      values[index] = static_cast<double>(extended[index].real());
  }
}

}  // namespace blockfold::formats::detail
