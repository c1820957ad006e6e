#include <blockfold/detail/formats/shapes.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

std::int64_t blockfold::formats::cells_in(const Shape& shape) {
  return formats::detail::hdf5::cells_in(shape);
}

namespace blockfold::formats::detail {
namespace {

/// Calls `visit(offset in a, offset in b, length)` for each run of a box that is contiguous in both arrays.
template <class Visit>
void for_each_run(const Slab& box, const Slab& a, const Slab& b, const Visit& visit) {
  if (cells_in(box.count) == 0) return;
  std::size_t outer = box.count.size();
  std::int64_t length = 1;
  for (bool whole = true; whole && outer > 0;) {
    length *= box.count[--outer];
    whole = box.count[outer] == a.count[outer] && box.count[outer] == b.count[outer];
  }
  const Shape a_strides = strides_of(a.count);
  const Shape b_strides = strides_of(b.count);
  std::int64_t in_a = offset_of(box.begin, a);
  std::int64_t in_b = offset_of(box.begin, b);
  for (Shape steps(outer);;) {
    visit(in_a, in_b, length);
    for (std::size_t axis = outer;;) {
      if (axis-- == 0) return;
      const std::int64_t move = steps[axis] + 1 < box.count[axis] ? 1 : -steps[axis];
      steps[axis] += move;
      in_a += move * a_strides[axis];
      in_b += move * b_strides[axis];
      if (move > 0) break;
    }
  }
}

}  // namespace

Shape strides_of(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

std::int64_t offset_of(const Shape& cell, const Slab& array) {
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < cell.size(); ++axis)
    offset = offset * array.count[axis] + (cell[axis] - array.begin[axis]);
  return offset;
}

Shape cell_at(std::int64_t offset, const Shape& shape) {
  Shape cell(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; offset /= shape[axis]) cell[axis] = offset % shape[axis];
  return cell;
}

Slab common(const Slab& a, const Slab& b) {
  Slab both = a;
  for (std::size_t axis = 0; axis < a.begin.size(); ++axis) {
    both.begin[axis] = std::max(a.begin[axis], b.begin[axis]);
    const std::int64_t end = std::min(a.begin[axis] + a.count[axis], b.begin[axis] + b.count[axis]);
    both.count[axis] = std::max<std::int64_t>(end - both.begin[axis], 0);
  }
  return both;
}

void copy_box(const Slab& box, std::size_t bytes, const void* from, const Slab& from_array, void* to,
              const Slab& to_array) {
  for_each_run(box, from_array, to_array, [&](std::int64_t source, std::int64_t target, std::int64_t length) {
    std::memcpy(static_cast<std::byte*>(to) + target * bytes,
                static_cast<const std::byte*>(from) + source * bytes, length * bytes);
  });
}

void fill_box(const Slab& box, std::uint8_t value, std::uint8_t* to, const Slab& to_array) {
  for_each_run(box, to_array, to_array, [&](std::int64_t at, std::int64_t /*same*/, std::int64_t length) {
    std::fill_n(to + at, length, value);
  });
}

Tiling::Tiling(Slab whole, const Shape& unit, std::int64_t budget)
    : whole_(std::move(whole)), first_{whole_.begin, unit}, tiles_(whole_.count) {
  if (cells_in(whole_.count) == 0) return;
  Shape held(unit.size());
  for (std::size_t axis = 0; axis < unit.size(); ++axis)
    held[axis] = std::min(unit[axis], whole_.count[axis]);
  for (std::size_t axis = unit.size(); axis-- > 0;) {
    first_.begin[axis] -= whole_.begin[axis] % unit[axis];
    const std::int64_t units =
        (whole_.begin[axis] + whole_.count[axis] - first_.begin[axis] - 1) / unit[axis] + 1;
    const std::int64_t most = std::clamp<std::int64_t>(budget / cells_in(held), 1, units);
    tiles_[axis] = (units - 1) / most + 1;
    first_.count[axis] *= (units - 1) / tiles_[axis] + 1;
    held[axis] = std::min(first_.count[axis], whole_.count[axis]);
    if (tiles_[axis] > 1) budget = 0;
  }
}

Slab Tiling::operator[](std::int64_t index) const {
  Slab tile{cell_at(index, tiles_), first_.count};
  for (std::size_t axis = 0; axis < tiles_.size(); ++axis)
    tile.begin[axis] = first_.begin[axis] + tile.begin[axis] * tile.count[axis];
  return common(tile, whole_);
}

}  // namespace blockfold::formats::detail
