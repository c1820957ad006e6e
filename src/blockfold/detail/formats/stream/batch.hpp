#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>

#include <blockfold/detail/formats/shapes.hpp>
#include <blockfold/detail/formats/stream/buffer.hpp>
#include <blockfold/formats/quantity.hpp>

namespace blockfold::formats::detail {

enum class Numbers : std::uint8_t { real, signed_integer, unsigned_integer };

/// Which cells of a piece are kept. It costs nothing while they all are.
class Mask {
 public:
  void keep_all(std::int64_t size) {
    size_ = size;
    is_full_ = true;
  }

  bool is_full() const { return is_full_; }
  bool keeps(std::int64_t index) const { return is_full_ || flags_[index] != 0; }

  /// As `flags`, unless it is full.
  const std::uint8_t* data() const { return flags_.data(); }

  /// 1 for each cell that is kept, and otherwise 0.
  std::uint8_t* flags() {
    if (is_full_) std::fill_n(flags_.room_for(size_), size_, 1);
    is_full_ = false;
    return flags_.data();
  }

  template <class Test>
  void keep_if(const Test& test) {
    std::uint8_t* const kept = flags();
    const std::int64_t size = size_;
    for (std::int64_t index = 0; index < size; ++index) kept[index] &= test(index) ? 1 : 0;
  }

 private:
  Buffer<std::uint8_t> flags_;
  std::int64_t size_ = 0;
  bool is_full_ = true;
};

/// The values of a piece. Integers, and reals with more digits than a double, are in a buffer of their own as
/// well. A cell that has no value is NaN among the doubles.
struct Column {
  Numbers numbers = Numbers::real;
  Buffer<double> values;
  Buffer<std::int64_t> integers;
  bool is_extended = false;
  Buffer<StoredNumber> extended;
  Mask present;

  bool has_only_doubles() const { return numbers == Numbers::real && !is_extended; }

  /// What the double lacks of a value.
  double remainder(std::int64_t index) const {
    return std::isfinite(values[index]) ? static_cast<double>(exact(index) - values[index]) : 0;
  }

  /// With every digit.
  StoredNumber exact(std::int64_t index) const {
    if (has_only_doubles() || std::isnan(values[index])) return values[index];
    if (is_extended) return extended[index];
    if (numbers == Numbers::unsigned_integer) return static_cast<std::uint64_t>(integers[index]);
    return integers[index];
  }

  Wide integer(std::int64_t index) const {
    return numbers == Numbers::unsigned_integer ? Wide{static_cast<std::uint64_t>(integers[index])}
                                                : Wide{integers[index]};
  }
};

/// The cells that one thread reads at a time.
struct Batch {
  /// A run of blocks, and then the same box in each, in their interiors' indices.
  Slab piece;
  std::int64_t size = 0;
  /// Of the cells that count.
  Mask mask;

  void begin(Slab cells) {
    piece = std::move(cells);
    size = cells_in(piece.count);
    mask.keep_all(size);
  }

  Site site(std::int64_t index) const {
    Shape cell = cell_at(index, piece.count);
    std::ranges::transform(cell, piece.begin, cell.begin(), std::plus());
    return {cell[0], {cell.begin() + 1, cell.end()}};
  }
};

}  // namespace blockfold::formats::detail
