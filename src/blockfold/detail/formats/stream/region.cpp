#include <blockfold/detail/formats/stream/region.hpp>

#include <algorithm>
#include <string>

namespace blockfold::formats::detail {
namespace {

/// The first of a line's cells for which `reached` holds, as it does for all later ones.
template <class Reached>
std::int64_t first_where(const Line& line, const Reached& reached) {
  std::int64_t low = 0;
  for (std::int64_t high = line.cells; low < high;) {
    const std::int64_t middle = low + (high - low) / 2;
    if (reached(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace

Region::Region(const Source& source, const Field& field, const std::vector<Bounds>& all_bounds,
               std::vector<const Field*> needed)
    : field_(&field), needed_(std::move(needed)) {
  const Grid& grid = *field.grid;
  for (const Line& line : grid.lines) ranges_.emplace_back(0, line.cells);
  for (const Bounds& bounds : all_bounds) {
    const int axis = source.axis_named(field, bounds.axis);
    if (!bounds.by_index && grid.is_mesh && !grid.has_positions)
      source.refuse("has no coordinates for --region; use --index");
    std::vector<bool> done(grid.lines.size());
    std::int64_t extent = 0;
    for (std::int64_t block = 0; block < grid.blocks(); ++block) {
      const int number = grid.line_number(block, axis);
      if (done[number] || grid.is_left_out(block)) continue;
      done[number] = true;
      const Line& line = grid.lines[number];
      const auto coarse = [&](std::int64_t index) { return (line.first + index) / line.ratio; };
      const auto key = [&](std::int64_t index) {
        return bounds.by_index ? static_cast<double>(coarse(index)) : line.position(index);
      };
      auto& [begin, end] = ranges_[number];
      begin = std::max(
          begin, first_where(line, [&](std::int64_t index) { return key(index) >= bounds.range.lower; }));
      end = std::min(end,
                     first_where(line, [&](std::int64_t index) { return key(index) >= bounds.range.upper; }));
      extent = std::max(extent, coarse(line.cells - 1) + 1);
    }
    if (bounds.by_index && bounds.range.lower >= static_cast<double>(extent)) {
      source.refuse(field.name + " has " + std::to_string(extent) + " cells along axis " + bounds.axis +
                    ", so --index is beyond them");
    }
  }
}

bool Region::is_allocated(std::int64_t block) const {
  return std::ranges::all_of(needed_, [&](const Field* field) { return field->is_allocated(block); });
}

bool Region::mark(Batch& batch) const {
  const Grid& grid = *field_->grid;
  const Slab& piece = batch.piece;
  const std::int64_t cells = batch.size / piece.count[0];
  bool any = false;
  for (std::int64_t block = piece.begin[0]; block < piece.begin[0] + piece.count[0]; ++block) {
    bool whole = is_allocated(block) && !grid.parts.contains(block);
    for (int axis = 0; whole && axis < grid.rank(); ++axis) {
      const auto [begin, end] = ranges_[grid.line_number(block, axis)];
      whole = begin <= piece.begin[axis + 1] && piece.begin[axis + 1] + piece.count[axis + 1] <= end;
    }
    any = any || whole;
    if (whole) continue;

    std::uint8_t* const flags = batch.mask.flags() + (block - piece.begin[0]) * cells;
    std::fill_n(flags, cells, 0);
    if (!is_allocated(block)) continue;
    const Slab box{{piece.begin.begin() + 1, piece.begin.end()},
                   {piece.count.begin() + 1, piece.count.end()}};
    Slab chosen;
    for (int axis = 0; axis < grid.rank(); ++axis) {
      const auto [begin, end] = ranges_[grid.line_number(block, axis)];
      chosen.begin.push_back(begin);
      chosen.count.push_back(end - begin);
    }
    for (const Slab& part : grid.counted(block, common(chosen, box))) {
      any = true;
      fill_box(part, 1, flags, box);
    }
  }
  return any;
}

}  // namespace blockfold::formats::detail
