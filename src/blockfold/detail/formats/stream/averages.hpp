#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include <blockfold/detail/formats/stream/batch.hpp>

namespace blockfold::formats::detail {

/// One axis of a box of fine cells. A cell goes to the average whose number is the sum of its offsets, with
/// the product of its weights.
struct Shares {
  std::vector<std::int64_t> offsets;
  std::vector<double> weights;
};

/// Weighted averages of cells that come box by box. They sum the distances from their first cell, so the
/// average of equal cells is that very number. `Value` is `double` or `StoredNumber`.
template <class Value>
class Averages {
  using Real = decltype(Value() - Value());

 public:
  void begin(std::int64_t count) { totals_.assign(count, {}); }

  /// Missing cells are left out.
  void add(const Column& cells, const std::vector<Shares>& axes) { add(cells, axes, 0, 0, 0, 1); }

  bool has_cells(std::int64_t number) const { return !std::isnan(real(totals_[number].first)); }

  /// NaN if it has no cells.
  Value operator[](std::int64_t number) const {
    const Total& total = totals_[number];
    return total.distances == 0 ? total.first : total.first + total.distances / total.weight;
  }

 private:
  struct Total {
    /// It is 0 in place of a cell that is not finite.
    Value first = std::numeric_limits<Real>::quiet_NaN();
    Real distances = 0;
    Real weight = 0;
  };

  static double real(double value) { return value; }
  static long double real(const StoredNumber& value) { return value.real(); }

  // NOLINTNEXTLINE(misc-no-recursion): once for each axis.
  void add(const Column& cells, const std::vector<Shares>& axes, int axis, std::int64_t row,
           std::int64_t offset, Real weight) {
    const auto& [offsets, weights] = axes[axis];
    const std::int64_t count = std::ssize(offsets);
    if (axis + 1 < std::ssize(axes)) {
      for (std::int64_t index = 0; index < count; ++index)
        add(cells, axes, axis + 1, row * count + index, offset + offsets[index], weight * weights[index]);
      return;
    }
    for (std::int64_t index = 0, cell = row * count; index < count; ++index, ++cell) {
      if (!cells.present.keeps(cell)) continue;
      Value value = cells.values[cell];
      if constexpr (!std::is_same_v<Value, double>) value = cells.exact(cell);
      Total& total = totals_[offset + offsets[index]];
      if (std::isnan(real(total.first))) total.first = std::isfinite(real(value)) ? value : 0;
      const Real share = weight * weights[index];
      total.distances += share * (value - total.first);
      total.weight += share;
    }
  }

  std::vector<Total> totals_;
};

}  // namespace blockfold::formats::detail
