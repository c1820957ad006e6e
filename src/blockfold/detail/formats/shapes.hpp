#pragma once

#include <cstddef>
#include <cstdint>

#include <blockfold/detail/io/hdf5/handle.hpp>
#include <blockfold/formats/shape.hpp>

// Boxes of any rank, in arrays whose last index is fastest.

namespace blockfold::formats::detail {

namespace hdf5 = blockfold::detail::hdf5;

inline hdf5::Slab to_hdf5(const Slab& slab) { return {slab.begin, slab.count}; }

Shape strides_of(const Shape& shape);

/// How many cells of an array come before one.
std::int64_t offset_of(const Shape& cell, const Slab& array);

/// The inverse, in an array that begins at 0.
Shape cell_at(std::int64_t offset, const Shape& shape);

/// It has no cells if they do not meet.
Slab common(const Slab& a, const Slab& b);

/// Copies the cells of `box`, each of `bytes`, between two arrays that hold it.
void copy_box(const Slab& box, std::size_t bytes, const void* from, const Slab& from_array, void* to,
              const Slab& to_array);

void fill_box(const Slab& box, std::uint8_t value, std::uint8_t* to, const Slab& to_array);

/// A box cut along multiples of `unit` into tiles of up to `budget` cells, or of one unit if that is more.
class Tiling {
 public:
  Tiling(Slab whole, const Shape& unit, std::int64_t budget);

  std::int64_t size() const { return cells_in(tiles_); }
  Slab operator[](std::int64_t index) const;

 private:
  Slab whole_;
  Slab first_;
  Shape tiles_;
};

}  // namespace blockfold::formats::detail
