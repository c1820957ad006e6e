#include "cli/commands/binned.hpp"

namespace cli {
namespace {

constexpr int usual_bins = 20;

Plot histogram_of(const Run& run, const Quantity& quantity) {
  const Binning binning{run.options.bins > 0 ? run.options.bins : usual_bins,
                        range_of(run, [&] { return quantity.finite_range(run.options.logarithmic); }),
                        run.options.logarithmic};
  const bool by_volume = has_volumes(run, *quantity.cells().grid);
  const std::vector<Bin> bins = in_order(quantity.histogram(binning), binning);
  Plot plot{{}, {}, bins[0].weight ? "weight" : by_volume ? "volume" : "count"};
  for (const Bin& bin : bins) {
    plot.rows.push_back({{"lower", Value::real(bin.lower)},
                         {"upper", Value::real(bin.upper)},
                         {"count", Value::integer(bin.count)}});
    if (bin.weight) plot.rows.back().emplace_back("weight", Value::real(*bin.weight));
    if (by_volume) plot.rows.back().emplace_back("volume", Value::real(bin.volume));
    plot.heights.push_back(bin.weight.value_or(by_volume ? bin.volume : static_cast<double>(bin.count)));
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
