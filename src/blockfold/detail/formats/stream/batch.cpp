#include "cli/stream/batch.hpp"

#include <utility>

namespace cli {

namespace {

template <class Combine>
void outer(const double* left, std::int64_t rows, const double* __restrict right, std::int64_t count,
           double* __restrict out, const Combine& combine) {
  for (std::int64_t row = 0; row < rows; ++row, out += count) {
    const double before = left[row];
    std::int64_t index = 0;
    for (; index + 8 <= count; index += 8) {
      for (int lane = 0; lane < 8; ++lane) out[index + lane] = combine(before, right[index + lane]);
    }
    for (; index < count; ++index) out[index] = combine(before, right[index]);
  }
}

}  // namespace

void Batch::begin(const Grid& of, Slab cells) {
  grid = &of;
  piece = std::move(cells);
  size = cells_in(piece.count);
  mask.keep_all(size);
  has_volumes_ = has_keys_ = is_compact_ = false;
}

/// Combines a term for each axis. Each axis makes a row of every result for those before it.
template <class Term, class Combine>
void Batch::expand(double* cells, double identity, const Term& term, const Combine& combine) {
  const std::int64_t block_cells = size / piece.count[0];
  for (std::int64_t block = piece.begin[0]; block < piece.begin[0] + piece.count[0];
       ++block, cells += block_cells) {
    cells[0] = identity;
    std::int64_t rows = 1;
    for (int axis = 0; axis < grid->rank(); ++axis) {
      const Line& line = grid->line(block, axis);
      const std::int64_t begin = piece.begin[axis + 1];
      const std::int64_t count = piece.count[axis + 1];
      double* const terms = terms_.room_for(count + rows);
      // A small block has padding beyond its own cells.
      for (std::int64_t index = 0; index < count; ++index)
        terms[index] = begin + index < line.cells ? term(line, axis, begin + index) : 0;
      std::copy_n(cells, rows, terms + count);
      outer(terms + count, rows, terms, count, cells, combine);
      rows *= count;
    }
  }
}

void Batch::find_volumes() {
  has_volumes_ = true;
  expand(
      volumes.room_for(size), 1,
      [](const Line& line, int /*axis*/, std::int64_t index) { return line.factors[index]; },
      std::multiplies());
}

void Batch::find_keys(const std::function<double(int, double)>& term) {
  has_keys_ = true;
  expand(
      keys.room_for(size), 0,
      [&](const Line& line, int axis, std::int64_t index) { return term(axis, line.position(index)); },
      std::plus());
}

void Batch::compact() {
  if (mask.is_full() || is_compact_) return;
  const std::uint8_t* const flags = mask.flags();
  std::int32_t* const from = offsets_.room_for(size);
  std::int64_t kept = 0;
  for (std::int64_t index = 0, all = size; index < all; ++index) {
    from[kept] = static_cast<std::int32_t>(index);
    kept += flags[index];
  }
  if (kept == size) return;
  const auto pack = [&](auto* items) {
    for (std::int64_t index = 0; index < kept; ++index) items[index] = items[from[index]];
  };
  pack(column.values.data());
  if (column.numbers != Numbers::real) pack(column.integers.data());
  if (column.is_extended) pack(column.extended.data());
  if (has_volumes_) pack(volumes.data());
  if (has_keys_) pack(keys.data());
  size = kept;
  is_compact_ = true;
}

std::int64_t Batch::index_from(std::int64_t offset) const {
  return is_compact_ ? std::lower_bound(offsets_.data(), offsets_.data() + size, offset) - offsets_.data()
                     : offset;
}

Site Batch::site(std::int64_t index) const {
  Shape cell = cell_at(offset(index), piece.count);
  std::ranges::transform(cell, piece.begin, cell.begin(), std::plus());
  return {cell[0], {cell.begin() + 1, cell.end()}};
}

}  // namespace cli
