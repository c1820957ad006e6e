#include <blockfold/detail/formats/stream/region.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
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

bool is_within(double position, Range range, const Extent& extent) {
  const auto holds = [&](double shift) {
    return position >= extent.precision.nearest(range.lower + shift) &&
           position < extent.precision.nearest(range.upper + shift);
  };
  if (extent.period == 0 || !std::isfinite(range.upper - range.lower)) return holds(0);
  // Rounding may bring the next turn's lower end down to the position.
  const double shift = extent.period * std::floor((position - range.lower) / extent.period);
  return holds(shift) || holds(shift + extent.period);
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
      source.refuse("has no coordinates for a region; use Bounds::by_index");
    std::vector<bool> done(grid.lines.size());
    std::int64_t extent = 0;
    for (std::int64_t block = 0; block < grid.blocks(); ++block) {
      const int number = grid.line_number(block, axis);
      if (done[number] || grid.is_left_out(block)) continue;
      done[number] = true;
      const Line& line = grid.lines[number];
      if (!bounds.by_index && grid.extent(axis).dimension >= 0 && !line.positions.empty()) {
        choose_each(number, grid.extent(axis), bounds.range);
        continue;
      }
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
                    ", so the range of indices is beyond them");
    }
  }
}

bool Region::is_allocated(std::int64_t block) const {
  return std::ranges::all_of(needed_, [&](const Field* field) { return field->is_allocated(block); });
}

void Region::choose_each(int number, const Extent& extent, Range range) {
  const Line& line = field_->grid->lines[number];
  std::vector<bool> is_gap(line.cells);
  for (const auto& [first, after] : std::exchange(gaps_[number], {}))
    std::fill(is_gap.begin() + first, is_gap.begin() + after, true);
  auto& [begin, end] = ranges_[number];
  std::optional<std::int64_t> last;
  for (std::int64_t index = begin; index < end; ++index) {
    if (is_gap[index] || !is_within(line.positions[index], range, extent)) continue;
    if (!last) begin = index;
    if (last && *last + 1 < index) gaps_[number].emplace_back(*last + 1, index);
    last = index;
  }
  end = last ? *last + 1 : begin;
  if (gaps_[number].empty()) gaps_.erase(number);
}

void Region::clear_gaps(std::int64_t block, const Slab& box, std::uint8_t* flags) const {
  for (int axis = 0; axis < field_->grid->rank(); ++axis) {
    const auto found = gaps_.find(field_->grid->line_number(block, axis));
    if (found == gaps_.end()) continue;
    const auto& gaps = found->second;
    auto gap =
        std::ranges::partition_point(gaps, [&](const auto& run) { return run.second <= box.begin[axis]; });
    for (Slab layer = box; gap != gaps.end() && gap->first < box.begin[axis] + box.count[axis]; ++gap) {
      layer.begin[axis] = gap->first;
      layer.count[axis] = gap->second - gap->first;
      fill_box(common(layer, box), 0, flags, box);
    }
  }
}

bool Region::mark(Batch& batch) const {
  const Grid& grid = *field_->grid;
  const Slab& piece = batch.piece;
  const std::int64_t cells = batch.size / piece.count[0];
  bool any = false;
  for (std::int64_t block = piece.begin[0]; block < piece.begin[0] + piece.count[0]; ++block) {
    bool whole = gaps_.empty() && is_allocated(block) && !grid.parts.contains(block);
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
    clear_gaps(block, box, flags);
  }
  return any;
}

}  // namespace blockfold::formats::detail
