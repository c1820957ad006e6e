#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>

#include "cli/model/grid.hpp"
#include "cli/stream/buffer.hpp"

namespace cli {

/// Holds any 64-bit integer, and any sum of them.
__extension__ using Wide = __int128;

enum class Numbers : std::uint8_t { real, signed_integer, unsigned_integer };

/// The values of a piece. Integers, and reals with more digits than a double, are in a buffer of their own as
/// well. A cell that has no value is NaN among the doubles.
struct Column {
  Numbers numbers = Numbers::real;
  Buffer<double> values;
  Buffer<std::int64_t> integers;
  bool is_extended = false;
  Buffer<long double> extended;

  bool has_only_doubles() const { return numbers == Numbers::real && !is_extended; }

  /// What the double lacks of an extended value.
  double remainder(std::int64_t index) const {
    return is_extended && std::isfinite(values[index]) ? static_cast<double>(extended[index] - values[index])
                                                       : 0;
  }

  /// With every digit.
  long double exact(std::int64_t index) const {
    if (has_only_doubles() || std::isnan(values[index])) return values[index];
    return is_extended ? extended[index] : static_cast<long double>(integer(index));
  }

  Wide integer(std::int64_t index) const {
    return numbers == Numbers::unsigned_integer ? Wide{static_cast<std::uint64_t>(integers[index])}
                                                : Wide{integers[index]};
  }
};

/// Which cells of a piece are kept. It costs nothing while they all are.
class Mask {
 public:
  void keep_all(std::int64_t size) {
    size_ = size;
    is_full_ = true;
  }

  bool is_full() const { return is_full_; }
  bool keeps(std::int64_t index) const { return is_full_ || flags_[index] != 0; }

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

/// One piece of a field, as one thread has it.
struct Batch {
  const Grid* grid = nullptr;
  /// A run of blocks, and then the same box in each, in their interiors' indices.
  Slab piece;
  /// How many cells the buffers hold: all those of the piece, until `compact`.
  std::int64_t size = 0;
  Column column;
  Mask mask;
  Buffer<double> volumes;
  Buffer<double> keys;

  void begin(const Grid& of, Slab cells);

  void find_volumes();

  /// Sets each key to the sum, over the axes, of `term(axis, the cell's position on it)`.
  void find_keys(const std::function<double(int, double)>& term);

  /// Leaves only the cells that are kept, in all the buffers that were filled.
  void compact();

  /// Where in the piece the cell at an index of the buffers is, and the first index at or after an offset.
  std::int64_t offset(std::int64_t index) const { return is_compact_ ? offsets_[index] : index; }
  std::int64_t index_from(std::int64_t offset) const;

  Site site(std::int64_t index) const;

 private:
  template <class Term, class Combine>
  void expand(double* cells, double identity, const Term& term, const Combine& combine);

  bool has_volumes_ = false;
  bool has_keys_ = false;
  bool is_compact_ = false;
  Buffer<std::int32_t> offsets_;
  Buffer<double> terms_;
};

}  // namespace cli
