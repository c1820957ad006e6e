#include "cli/stream/selection.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>

namespace cli {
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

template <class Compare>
void keep_where(const Column& column, Mask& mask, const Condition& condition, const Compare& compare) {
  if (column.has_only_doubles()) {
    const double* const values = column.values.data();
    mask.keep_if([&](std::int64_t index) { return compare(values[index], condition.real); });
  } else {
    mask.keep_if([&](std::int64_t index) { return compare(column.exact(index), condition.wide); });
  }
}

}  // namespace

int axis_named(const Source& source, const Field& field, const std::string& name) {
  const Grid& grid = *field.grid;
  std::string known;
  for (int axis = 0; axis < grid.rank(); ++axis) {
    if (name == grid.axes[axis].name || name == std::to_string(axis) ||
        (grid.is_mesh && name == 'x' + std::to_string(grid.rank() - axis)))
      return axis;
    known += (axis == 0 ? ", only " : ", ") + grid.axes[axis].name;
  }
  source.file().refuse(field.name + " has no axis " + name + known);
}

void Selection::Test::apply(const Column& column, Mask& mask) const {
  const std::string& sign = condition.comparison;
  if (sign == "<") return keep_where(column, mask, condition, std::less());
  if (sign == "<=") return keep_where(column, mask, condition, std::less_equal());
  if (sign == ">") return keep_where(column, mask, condition, std::greater());
  if (sign == ">=") return keep_where(column, mask, condition, std::greater_equal());
  if (sign == "!=") return keep_where(column, mask, condition, std::not_equal_to());
  keep_where(column, mask, condition, std::equal_to());
}

Selection::Selection(Source& source, const Field& field, const Options& options) : field_(&field) {
  const Grid& grid = *field.grid;
  for (const Line& line : grid.lines) ranges_.emplace_back(0, line.cells);
  for (const Bounds& bounds : options.bounds) {
    const int axis = axis_named(source, field, bounds.axis);
    if (!bounds.by_index && grid.is_mesh && !grid.has_positions)
      source.file().refuse("has no coordinates for --region; use --index");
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
      source.file().refuse(field.name + " has " + std::to_string(extent) + " cells along axis " +
                           bounds.axis + ", so --index is beyond them");
    }
  }
  for (const Condition& condition : options.conditions) {
    const Field& other = source.field(condition.field);
    if (!other.failure.empty()) source.file().refuse(other.failure);
    if (other.grid != field.grid && (other.grid->is_mesh || grid.is_mesh || other.sizes != field.sizes))
      source.file().refuse(other.name + " has other cells than " + field.name + ", so it cannot select them");
    tests_.push_back({&other, condition});
    tests_.back().condition.real = other.packing.as_held(condition.real, other.precision);
  }
}

bool Selection::is_allocated(std::int64_t block) const {
  return field_->is_allocated(block) &&
         std::ranges::all_of(tests_, [&](const Test& test) { return test.field->is_allocated(block); });
}

bool Selection::mark(Batch& batch) const {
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
    for (const Slab& counted : grid.counted(block)) {
      const Slab part = common(common(counted, chosen), box);
      any = any || cells_in(part.count) > 0;
      fill_box(part, 1, flags, box);
    }
  }
  return any;
}

}  // namespace cli
