#include "cli/commands/binned.hpp"

namespace cli {
namespace {

constexpr int usual_bins = 20;

Plot histogram_of(const Run& run, const Quantity& quantity) {
  const Binning binning{run.options.bins > 0 ? run.options.bins : usual_bins,
                        range_of(run, [&] { return quantity.finite_range(run.options.logarithmic); }),
                        run.options.logarithmic};
  const bool by_volume = has_volumes(run, *quantity.cells().grid);
  const std::vector<Bin> bins = quantity.histogram(binning);
  Plot plot{{}, {}, bins[0].weight ? "weight" : by_volume ? "volume" : "count"};
  const auto add = [&](const Bin& bin) {
    plot.rows.push_back({{"lower", Value::real(bin.lower)},
                         {"upper", Value::real(bin.upper)},
                         {"count", Value::integer(bin.count)}});
    if (bin.weight) plot.rows.back().emplace_back("weight", Value::real(*bin.weight));
    if (by_volume) plot.rows.back().emplace_back("volume", Value::real(bin.volume));
    plot.heights.push_back(bin.weight.value_or(by_volume ? bin.volume : static_cast<double>(bin.count)));
  };
  if (bins[binning.bins].count > 0) add(bins[binning.bins]);
  for (int bin = 0; bin < std::ssize(bins); ++bin) {
    if (bin < binning.bins || (bin > binning.bins && bins[bin].count > 0)) add(bins[bin]);
  }
  return plot;
}

}  // namespace

int histogram(const Run& run) {
  return print_plots(run, true, [&](const Source& /*source*/, const Quantity& quantity) {
    return histogram_of(run, quantity);
  });
}

}  // namespace cli
