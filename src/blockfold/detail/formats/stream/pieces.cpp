#include <blockfold/detail/formats/stream/pieces.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace blockfold::formats::detail {

const Piece* Pieces::cut(const Batch& batch, std::int64_t number, std::span<const double* const> values) {
  const std::int64_t block = batch.piece.begin[0] + number;
  const std::int64_t cells = batch.size / batch.piece.count[0];
  piece_.mask = batch.mask.is_full() ? nullptr : batch.mask.data() + number * cells;
  if (piece_.mask != nullptr && std::memchr(piece_.mask, 1, cells) == nullptr) return nullptr;
  if (piece_.mask != nullptr && std::memchr(piece_.mask, 0, cells) == nullptr) piece_.mask = nullptr;

  for (int axis = 0; axis < grid_->rank(); ++axis) {
    const Line& line = grid_->line(block, axis);
    const std::int64_t begin = batch.piece.begin[axis + 1];
    const auto from_begin = [&](const std::vector<double>& all) {
      return all.empty() ? nullptr : &all[begin];
    };
    lines_[axis] = {.cells = std::min(batch.piece.count[axis + 1], line.cells - begin),
                    .first = line.first + begin,
                    .ratio = line.ratio * grid_->extent(axis).ratio,
                    .positions = from_begin(line.positions),
                    .factors = has_volumes_ ? from_begin(line.factors) : nullptr,
                    .faces = from_begin(line.own_faces)};
  }
  values_.clear();
  for (const double* const all : values) values_.push_back(all + number * cells);
  piece_.lines = lines_;
  piece_.values = values_;
  piece_.level = grid_->levels[block] - grid_->root;
  piece_.block = block;
  if (piece_.size() < cells) drop_padding(batch);
  return &piece_;
}

void Pieces::drop_padding(const Batch& batch) {
  const Slab stored{Shape(lines_.size()), {batch.piece.count.begin() + 1, batch.piece.count.end()}};
  Slab own{stored.begin, {}};
  for (const Piece::Line& line : lines_) own.count.push_back(line.cells);
  const std::int64_t cells = piece_.size();
  double* room = packed_values_.room_for(cells * std::ssize(values_));
  for (const double*& values : values_) {
    copy_box(own, sizeof(double), values, stored, room, own);
    values = std::exchange(room, room + cells);
  }
  copy_box(own, 1, piece_.mask, stored, packed_mask_.room_for(cells), own);
  piece_.mask = packed_mask_.data();
}

}  // namespace blockfold::formats::detail
