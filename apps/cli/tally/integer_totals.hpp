#pragma once

#include <cstdint>
#include <tuple>
#include <utility>

#include <blockfold/detail/reducer/exact/formulas.hpp>

#include "cli/tally/statistics.hpp"

namespace cli {

/// The sums of 64-bit integers and of their squares. The library's own would wrap, or round each cell.
class IntegerTotals {
 public:
  /// Returns the indices of the first least and the first greatest.
  template <class T>
  std::pair<std::int64_t, std::int64_t> add(const T* cells, std::int64_t count) {
    IntegerTotals more;
    std::pair<std::int64_t, std::int64_t> found{0, 0};
    T least = cells[0];
    T greatest = cells[0];
    for (std::int64_t index = 0; index < count; ++index) {
      const T cell = cells[index];
      const std::uint64_t size =
          std::cmp_less(cell, 0) ? -static_cast<std::uint64_t>(cell) : static_cast<std::uint64_t>(cell);
      const Unsigned square = Unsigned{size} * size;
      more.sum_ += cell;
      more.magnitudes_ += size;
      more.low_squares_ += static_cast<std::uint64_t>(square);
      more.high_squares_ += static_cast<std::uint64_t>(square >> 64U);
      if (cell < least) std::tie(least, found.first) = std::pair(cell, index);
      if (cell > greatest) std::tie(greatest, found.second) = std::pair(cell, index);
    }
    merge(more);
    return found;
  }

  void merge(const IntegerTotals& other) {
    sum_ += other.sum_;
    magnitudes_ += other.magnitudes_;
    low_squares_ += other.low_squares_;
    high_squares_ += other.high_squares_;
  }

  /// `result` has the count already.
  void finish(Statistics& result) const {
    namespace detail = blockfold::detail;
    detail::LongAccumulator<1> sum{};
    detail::LongAccumulator<2> squares{};
    add_to(sum, sum_, 0);
    add_to(squares, low_squares_, 0);
    add_to(squares, high_squares_, 64);
    result.sum.integer = sum_;
    result.l1.integer = magnitudes_;
    result.mean = detail::ExactMean<double>()(sum, result.count);
    result.std = Kokkos::sqrt(detail::ExactVariance<double>()(sum, squares, result.count));
    result.l2 = detail::ExactRoot<double>()(squares);
  }

 private:
  using Unsigned = __uint128_t;

  template <class Total>
  static void add_to(Total& total, Wide number, int exponent) {
    const auto size = static_cast<Unsigned>(number < 0 ? -number : number);
    total.add(blockfold::detail::Unbounded{static_cast<std::uint64_t>(size), exponent, number < 0});
    total.add(
        blockfold::detail::Unbounded{static_cast<std::uint64_t>(size >> 64U), exponent + 64, number < 0});
  }

  Wide sum_ = 0;
  Wide magnitudes_ = 0;
  Wide low_squares_ = 0;
  Wide high_squares_ = 0;
};

}  // namespace cli
