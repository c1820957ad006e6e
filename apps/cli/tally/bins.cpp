#include "cli/tally/bins.hpp"

#include <algorithm>
#include <limits>
#include <span>

#include <blockfold/detail/reducer/exact/formulas.hpp>
#include <blockfold/detail/reducer/terms.hpp>
#include <blockfold/grouping/edges.hpp>
#include <blockfold/reducer/operators.hpp>

#include "cli/tally/across_ranks.hpp"

namespace cli {
namespace {

namespace bf = blockfold;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A grouped call finishes its sums, and these must stay exact from piece to piece.
struct BinTotals {
  std::int64_t count = 0;
  double min = infinity;
  double max = -infinity;
  /// The same, if the cells are integers.
  Wide least = Wide{1} << 64;
  Wide greatest = -least;
  bf::detail::LongAccumulator<1> sum{};
  bf::detail::LongAccumulator<1> volume{};
  bf::detail::LongAccumulator<2> integral{};

  void merge(const BinTotals& other) {
    count += other.count;
    min = bf::op::Min()(min, other.min);
    max = bf::op::Max()(max, other.max);
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
    sum.add(other.sum);
    volume.add(other.volume);
    integral.add(other.integral);
  }

  Bin finish(double lower, double upper) const {
    const bf::detail::ExactSum<double> total;
    const bf::detail::ExactMean<double> mean;
    const auto whole = [&](Wide number) { return least <= greatest ? std::optional(number) : std::nullopt; };
    return {lower,
            upper,
            count,
            {min, whole(least)},
            {max, whole(greatest)},
            mean(sum, count),
            total(volume),
            total(integral),
            mean(integral, volume)};
  }
};

void add(const Batch& batch, const Binning& binning, const bf::Edges& edges, std::span<BinTotals> totals) {
  const double* const values = batch.column.values.data();
  const bool has_keys = binning.find_keys != nullptr;
  const double* const keys = has_keys ? batch.keys.data() : values;
  for (std::int64_t index = 0; index < batch.size; ++index) {
    BinTotals& bin = totals[edges.find(keys[index])];
    ++bin.count;
    if (binning.by_volume) bin.volume.add(batch.volumes[index]);
    if (!has_keys) continue;
    bin.min = bf::op::Min()(bin.min, values[index]);
    bin.max = bf::op::Max()(bin.max, values[index]);
    if (batch.column.numbers != Numbers::real) {
      const Wide cell = batch.column.integer(index);
      bin.least = std::min(bin.least, cell);
      bin.greatest = std::max(bin.greatest, cell);
      bin.sum.add(bf::detail::Unbounded{static_cast<std::uint64_t>(cell < 0 ? -cell : cell), 0, cell < 0});
    } else {
      bin.sum.add(values[index]);
      if (batch.column.is_extended) bin.sum.add(batch.column.remainder(index));
    }
    if (binning.by_volume) {
      bf::detail::Products<bf::detail::Numbers<double>>::add<false>(
          bin.integral, bf::Weighted<double>{values[index], batch.volumes[index]});
    }
  }
}

}  // namespace

std::vector<Bin> fill_bins(const Run& run, const Sweep& sweep, const Binning& binning) {
  const auto [lower, upper] = binning.range;
  const bf::Edges edges = binning.logarithmic ? bf::Edges::logarithmic(binning.bins, lower, upper)
                                              : bf::Edges::linear(binning.bins, lower, upper);
  std::vector<std::vector<BinTotals>> totals(run.workers.count(), std::vector<BinTotals>(edges.outputs()));
  sweep.pass([&](int worker, Batch& batch) {
    if (binning.find_keys) binning.find_keys(batch);
    if (binning.by_volume) batch.find_volumes();
    batch.compact();
    add(batch, binning, edges, totals[worker]);
  });
  std::vector<BinTotals>& all = totals[0];
  for (int worker = 1; worker < run.workers.count(); ++worker) {
    for (int bin = 0; bin < edges.outputs(); ++bin) all[bin].merge(totals[worker][bin]);
  }
  merge_across(run.ranks, std::span(all), [](BinTotals& bin, const BinTotals& later) { bin.merge(later); });

  std::vector<Bin> bins;
  bins.reserve(all.size());
  for (int bin = 0; bin < binning.bins; ++bin)
    bins.push_back(all[bin].finish(edges.values()[bin], edges.values()[bin + 1]));
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  bins.insert(bins.end(), {all[edges.under()].finish(-infinity, lower),
                           all[edges.over()].finish(upper, infinity), all[edges.nan()].finish(nan, nan)});
  return bins;
}

}  // namespace cli
