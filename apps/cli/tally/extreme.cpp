#include "cli/tally/extreme.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace cli {

Wide Extreme::score(const Column& column, std::int64_t index) const {
  if (column.numbers != Numbers::real) return sign_ * column.integer(index);
  if (std::isnan(column.values[index])) return -(Wide{1} << 126);
  const auto bits = std::bit_cast<std::int64_t>(column.values[index]);
  const Wide place = bits < 0 ? bits ^ std::numeric_limits<std::int64_t>::max() : bits;
  if (!column.is_extended) return sign_ * place;
  // The remainder is within a unit in the double's last place, and breaks ties.
  const double rest = column.remainder(index);
  const double share = rest == 0 ? 0 : std::ldexp(rest, 52 - std::ilogb(column.values[index]));
  return sign_ * (place * (Wide{1} << 60) + static_cast<std::int64_t>(std::clamp(share, -0.5, 0.5) * 0x1p60));
}

std::optional<Site> Extreme::site(const Field& field) const {
  if (block_ < 0) return std::nullopt;
  return Site{block_, cell_at(offset_, field.sizes)};
}

void Extreme::consider(const Field& field, Wide score, double value, const Site& site) {
  if (block_ >= 0 && (score != score_ ? score > score_ : !precedes(*field.grid, site, *this->site(field))))
    return;
  score_ = score;
  value_ = value;
  block_ = site.block;
  offset_ = offset_of(site.cell, {Shape(field.sizes.size()), field.sizes});
}

void Extreme::offer(const Field& field, const Batch& batch, std::int64_t index) {
  for (std::int64_t other = index + 1; batch.column.is_extended && other < batch.size; ++other) {
    if (score(batch.column, other) < score(batch.column, index)) index = other;
  }
  const Wide best = score(batch.column, index);
  if (block_ >= 0 && best > score_) return;
  const double value = batch.column.values[index];
  consider(field, best, value, batch.site(index));

  // A later block of the piece may have an equal cell at an earlier position.
  const std::int64_t cells = cells_in(batch.piece.count) / batch.piece.count[0];
  for (std::int64_t block = batch.offset(index) / cells + 1; block < batch.piece.count[0]; ++block) {
    index = batch.index_from(block * cells);
    const std::int64_t end = batch.index_from((block + 1) * cells);
    if (index == end || !precedes(*field.grid, batch.site(index), *site(field))) continue;
    while (index < end && score(batch.column, index) != best) ++index;
    if (index < end) consider(field, best, value, batch.site(index));
  }
}

void Extreme::merge(const Field& field, const Extreme& other) {
  if (const std::optional<Site> theirs = other.site(field))
    consider(field, other.score_, other.value_, *theirs);
}

}  // namespace cli
