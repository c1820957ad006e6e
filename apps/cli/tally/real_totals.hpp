#pragma once

#include <cstdint>
#include <tuple>

#include <blockfold/blockfold.hpp>

#include "cli/tally/statistics.hpp"
#include "cli/tally/workers.hpp"

namespace cli {

/// Asks `reduce` for one of the totals that the exact reducers are made of, unrounded.
template <class Total>
struct Unrounded {};

using Cells = Kokkos::View<const double*, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

}  // namespace cli

template <class Total>
struct blockfold::detail::Recipe<cli::Unrounded<Total>> : RecipeFor<Takes::cell, Weights::passed> {
  template <class T, class Binder>
  static Total bind(const cli::Unrounded<Total>& /*request*/, const Binder& /*binder*/) {
    return {};
  }
};

namespace cli {

/// The exact sums of real cells.
class RealTotals {
  using N = blockfold::detail::Numbers<double>;
  template <int Degree>
  using Total = blockfold::detail::LongAccumulator<Degree>;
  template <class Terms>
  using TotalOf = Unrounded<blockfold::detail::ExactTotal<Terms>>;
  template <class Projection>
  using SumOf = Unrounded<
      blockfold::detail::Projected<Projection, blockfold::detail::ExactTotal<blockfold::detail::Values>>>;

 public:
  /// `volumes` may be null.
  void add(Workers::Room& room, const double* values, const double* volumes, std::int64_t count) {
    add_unweighted(room, Cells(values, count));
    if (volumes != nullptr) add_weighted(room, values, volumes, count);
  }

  /// Adds what the doubles lack of values with more digits, to the sums that may cancel.
  void add_remainders(const Column& column, std::int64_t count) {
    using blockfold::detail::Unbounded;
    for (std::int64_t index = 0; index < count; ++index) {
      const double rest = column.remainder(index);
      if (rest == 0) continue;
      sum_.add(rest);
      magnitudes_.add(column.values[index] < 0 ? -rest : rest);
      // (x + r)² − x² = 2 x r + r²
      for (const double factor : {column.values[index], column.values[index], rest}) {
        const Unbounded a = Unbounded::of(factor);
        const Unbounded b = Unbounded::of(rest);
        const Wide product = Wide{a.mantissa} * b.mantissa;
        for (const int shift : {0, 64})
          whole_squares_.add(Unbounded{static_cast<std::uint64_t>(product >> shift),
                                       a.exponent + b.exponent + shift, a.negative != b.negative});
      }
    }
  }

  void merge(const RealTotals& other) {
    sum_.add(other.sum_);
    magnitudes_.add(other.magnitudes_);
    squares_.add(other.squares_);
    whole_squares_.add(other.whole_squares_);
    volume_.add(other.volume_);
    integral_.add(other.integral_);
    weighted_magnitudes_.add(other.weighted_magnitudes_);
    weighted_squares_.add(other.weighted_squares_);
  }

  /// `result` has the count already.
  void finish(Statistics& result) const {
    namespace detail = blockfold::detail;
    result.sum.real = detail::ExactSum<double>()(sum_);
    result.l1.real = detail::ExactSum<double>()(magnitudes_);
    result.mean = detail::ExactMean<double>()(sum_, result.count);
    result.std = Kokkos::sqrt(detail::ExactVariance<double>()(sum_, whole_squares_, result.count));
    result.l2 = detail::ExactRoot<double>()(squares_);
  }

  Statistics::ByVolume by_volume() const {
    namespace detail = blockfold::detail;
    const detail::ExactSum<double> sum;
    return {sum(volume_), sum(integral_), detail::ExactMean<double>()(integral_, volume_),
            sum(weighted_magnitudes_), detail::ExactRoot<double>()(weighted_squares_)};
  }

 private:
  void add_unweighted(Workers::Room& room, const Cells& values) {
    namespace detail = blockfold::detail;
    RealTotals more;
    std::tie(more.sum_, more.magnitudes_, more.squares_, more.whole_squares_) = blockfold::reduce(
        room.instance, room.workspace, values, TotalOf<detail::Values>{}, SumOf<detail::MagnitudeOf<N>>{},
        TotalOf<detail::RoundedSquares>{}, TotalOf<detail::WholeSquares>{});
    merge(more);
  }

  void add_weighted(Workers::Room& room, const double* values, const double* volumes, std::int64_t count) {
    namespace detail = blockfold::detail;
    const auto [volume, products, magnitudes, squares] = blockfold::reduce(
        room.instance, room.workspace, blockfold::weighted(Cells(values, count), Cells(volumes, count)),
        SumOf<detail::WeightOf>{}, TotalOf<detail::Products<N>>{}, TotalOf<detail::Products<N, true>>{},
        TotalOf<detail::WeightedSquares<N>>{});
    volume_.add(volume);
    integral_.add(products);
    weighted_magnitudes_.add(magnitudes);
    weighted_squares_.add(squares);
  }

  Total<1> sum_{};
  Total<1> magnitudes_{};
  Total<2> squares_{};
  Total<2> whole_squares_{};
  Total<1> volume_{};
  Total<2> integral_{};
  Total<2> weighted_magnitudes_{};
  Total<3> weighted_squares_{};
};

}  // namespace cli
