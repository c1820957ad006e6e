#include <blockfold/detail/formats/stream/jobs.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

#include <blockfold/detail/formats/stream/limits.hpp>

namespace blockfold::formats::detail {
namespace {

bool have_same_sizes(const Grid& grid, std::int64_t a, std::int64_t b) {
  for (int axis = 0; axis < grid.rank(); ++axis) {
    if (grid.line(a, axis).cells != grid.line(b, axis).cells) return false;
  }
  return true;
}

}  // namespace

Jobs::Jobs(const Field& field, const StoredCells& cells) : field_(&field) {
  for (const int axis : field.axes) {
    origin_.push_back(axis < 0 ? 0 : field.origin[axis]);
    unit_.push_back(axis < 0 ? 1 : cells.chunk(axis));
  }
  const Grid& grid = *field.grid;
  is_padded_ = unit_[0] > 1 || !grid.is_mesh;
  series_.push_back({0, 0, 0});
  for (std::int64_t end = 1; end <= grid.blocks(); ++end) {
    if (end == grid.blocks() || (!is_padded_ && !have_same_sizes(grid, end - 1, end))) add_series(end);
  }
}

Jobs::Jobs(const Field& field, std::vector<Shape> shapes)
    : field_(&field), origin_(field.sizes.size() + 1), shapes_(std::move(shapes)) {
  for (Shape& shape : shapes_) shape.insert(shape.begin(), 1);
  series_.push_back({0, 0, 0});
  for (std::int64_t end = 1; end <= field.grid->blocks(); ++end) add_series(end);
}

void Jobs::add_series(std::int64_t end_block) {
  const Series last = series_.back();
  series_.push_back(
      {end_block, last.first_job + tiling_of(last.first_block, end_block).size(),
       last.cells_before + static_cast<double>(cells_in(box_of(last.first_block, end_block).count))});
}

Tiling Jobs::tiling_of(std::int64_t first_block, std::int64_t end_block) const {
  Slab box = box_of(first_block, end_block);
  if (shapes_.empty()) return {std::move(box), unit_, piece_cells};
  return {std::move(box), shapes_[first_block], 0};
}

Slab Jobs::box_of(std::int64_t first_block, std::int64_t end_block) const {
  Slab box{origin_, {end_block - first_block}};
  box.begin[0] += first_block;
  for (int axis = 0; axis < std::ssize(field_->sizes); ++axis)
    box.count.push_back(is_padded_ ? field_->sizes[axis] : field_->grid->line(first_block, axis).cells);
  return box;
}

std::int64_t Jobs::first_of(int rank, int ranks) const {
  const double cells = series_.back().cells_before * rank / ranks;
  const auto next = std::ranges::upper_bound(series_, cells, {}, &Series::cells_before);
  if (rank == ranks || next == series_.end()) return series_.back().first_job;
  const Series& series = next[-1];
  const double share = (cells - series.cells_before) / (next->cells_before - series.cells_before);
  const std::int64_t jobs = next->first_job - series.first_job;
  return series.first_job + std::min(static_cast<std::int64_t>(share * static_cast<double>(jobs)), jobs);
}

Slab Jobs::operator[](std::int64_t index) const {
  const auto next = std::ranges::upper_bound(series_, index, {}, &Series::first_job);
  const Series& series = next[-1];
  Slab box = tiling_of(series.first_block, next->first_block)[index - series.first_job];
  for (std::size_t axis = 0; axis < box.begin.size(); ++axis) box.begin[axis] -= origin_[axis];
  return box;
}

}  // namespace blockfold::formats::detail
