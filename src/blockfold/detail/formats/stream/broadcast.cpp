#include <blockfold/detail/formats/stream/broadcast.hpp>

#include <algorithm>
#include <cstddef>

namespace blockfold::formats::detail {
namespace {

/// Fills a box from an array that has these strides along the box's axes, and returns the end of the box. The
/// last stride is 0 or 1.
template <class T>
// NOLINTNEXTLINE(misc-no-recursion): once for each axis.
T* repeat(const T* from, const Shape& strides, const Shape& count, std::size_t axis, T* to) {
  if (axis + 1 == count.size())
    return strides[axis] == 0 ? std::fill_n(to, count[axis], *from) : std::copy_n(from, count[axis], to);
  for (std::int64_t index = 0; index < count[axis]; ++index)
    to = repeat(from + index * strides[axis], strides, count, axis + 1, to);
  return to;
}

}  // namespace

std::optional<Broadcast> Broadcast::of(const Field& field, const Field& model) {
  const Grid& own = *field.grid;
  const Grid& all = *model.grid;
  if (!all.has_dimensions() || own.rank() >= all.rank()) return std::nullopt;
  std::vector<int> axes;
  for (int axis = 0; axis < all.rank() && std::ssize(axes) < own.rank(); ++axis) {
    const int next = static_cast<int>(axes.size());
    const int dimension = own.extent(next).dimension;
    if (dimension >= 0 && dimension == all.extent(axis).dimension && field.sizes[next] >= model.sizes[axis])
      axes.push_back(axis);
  }
  if (std::ssize(axes) < own.rank()) return std::nullopt;
  return Broadcast(std::move(axes));
}

void Broadcast::read(const FieldReader& reader, const Slab& piece, Column& column,
                     FieldReader::Scratch& scratch) {
  // A piece's first axis counts blocks.
  Slab own{{0}, {1}};
  for (const int axis : axes_) {
    own.begin.push_back(piece.begin[axis + 1]);
    own.count.push_back(piece.count[axis + 1]);
  }
  if (own != held_) reader.read(own, own_, scratch);
  held_ = own;

  const Shape own_strides = strides_of(own.count);
  Shape strides(piece.count.size());
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) strides[axes_[axis] + 1] = own_strides[axis + 1];
  const auto spread = [&](const auto* from, auto* to) { repeat(from, strides, piece.count, 0, to); };
  const std::int64_t cells = cells_in(piece.count);
  column.numbers = own_.numbers;
  column.is_extended = own_.is_extended;
  column.present.keep_all(cells);
  spread(own_.values.data(), column.values.room_for(cells));
  if (own_.numbers != Numbers::real) spread(own_.integers.data(), column.integers.room_for(cells));
  if (own_.is_extended) spread(own_.extended.data(), column.extended.room_for(cells));
  if (!own_.present.is_full()) spread(own_.present.data(), column.present.flags());
}

void find_measured_volumes(const Grid& grid, const Batch& batch, const Column& measure, double* volumes) {
  std::copy_n(measure.values.data(), batch.size, volumes);
  for (std::int64_t index = 0; !measure.present.is_full() && index < batch.size; ++index)
    volumes[index] = measure.present.keeps(index) ? volumes[index] : 0;
  const Shape strides = strides_of(batch.piece.count);
  for (int axis = 0; axis < grid.rank(); ++axis) {
    const std::vector<double>& factors = grid.line(0, axis).factors;
    const std::int64_t stride = strides[axis + 1];
    for (std::int64_t run = 0; !factors.empty() && run * stride < batch.size; ++run) {
      const double factor = factors[batch.piece.begin[axis + 1] + run % batch.piece.count[axis + 1]];
      for (std::int64_t index = run * stride; index < (run + 1) * stride; ++index) volumes[index] *= factor;
    }
  }
}

}  // namespace blockfold::formats::detail
