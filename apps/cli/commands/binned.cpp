#include "cli/commands/binned.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include <blockfold/core/error.hpp>

#include "cli/guard.hpp"

namespace cli {
namespace {

constexpr int plot_width = 32;

void draw(Plot& plot, bool bars) {
  Range ends{bars ? 0 : Range().upper, Range().lower};
  for (const double height : plot.heights) {
    if (std::isfinite(height)) ends = {std::min(ends.lower, height), std::max(ends.upper, height)};
  }
  for (std::size_t index = 0; index < plot.rows.size(); ++index) {
    // Halved, so that the differences cannot overflow.
    const double share = ends.lower < ends.upper
                             ? (plot.heights[index] / 2 - ends.lower / 2) / (ends.upper / 2 - ends.lower / 2)
                             : 0;
    std::string line = "|";
    if (std::isfinite(plot.heights[index]) && std::isfinite(share)) {
      const auto length = static_cast<std::size_t>(bars ? std::ceil(share * plot_width)
                                                        : std::round(share * (plot_width - 1)));
      line.append(length, bars ? '#' : ' ').append(bars ? "" : "*");
    }
    plot.rows[index].emplace_back("plot", Value::text(line));
  }
}

}  // namespace

Range range_of(const Run& run, const std::function<Range()>& found) {
  const Range given = run.options.range.value_or(Range());
  if (std::isfinite(given.lower) && std::isfinite(given.upper)) return given;
  Range range = found();
  if (!(range.lower <= range.upper)) range = {1, 1};
  if (std::isfinite(given.lower)) range = {given.lower, std::max(given.lower, range.upper)};
  if (std::isfinite(given.upper)) range = {std::min(range.lower, given.upper), given.upper};
  // Each bin needs edges of its own.
  const double size = std::max(std::fabs(range.lower), std::fabs(range.upper));
  if (range.upper - range.lower > std::max(size * 0x1p-38, 0x1p-1060)) return range;
  const double room =
      size == 0 ? 0.5 : std::max(range.lower == range.upper ? size / 2 : size * 0x1p-38, 0x1p-1060);
  const double most = std::numeric_limits<double>::max();
  return {std::isfinite(given.lower) ? range.lower : std::max(range.lower - room, -most),
          std::isfinite(given.upper) ? range.upper : std::min(range.upper + room, most)};
}

std::vector<Bin> in_order(std::vector<Bin> bins, const Binning& binning) {
  const auto outside = bins.begin() + binning.bins;
  const bool any_below = outside->count > 0;
  bins.erase(std::remove_if(outside, bins.end(), [](const Bin& bin) { return bin.count == 0; }), bins.end());
  if (any_below) std::rotate(bins.begin(), bins.begin() + binning.bins, bins.begin() + binning.bins + 1);
  return bins;
}

int print_plots(const Run& run, bool bars,
                const std::function<Plot(const Source&, const Quantity&)>& plot_of) {
  if (run.options.logarithmic && run.options.range &&
      (run.options.range->upper <= 0 ||
       (std::isfinite(run.options.range->lower) && run.options.range->lower <= 0)))
    throw blockfold::Error("--log needs a --range above 0");
  const Source source = open_source(run, run.options.files[0]);
  std::set<std::string> doubts;
  std::string tables;
  std::vector<Row> rows;
  Row by_name;
  const auto add = [&](const std::string& name, const Quantity& quantity) {
    Plot plot = plot_of(source, quantity);
    std::vector<Value> bins;
    for (const Row& row : plot.rows) {
      bins.push_back(Value::tuple(row));
      rows.emplace_back(row).emplace_back("field", Value::text(name));
    }
    by_name.emplace_back(name, Value::array(bins));
    draw(plot, bars);
    tables +=
        (tables.empty() ? "" : "\n") + Value::text(name).table + '\n' +
        as_table(plot.rows, plot.drawn == "count"
                                ? std::vector<std::string>{"lower", "upper", "count", "plot"}
                                : std::vector<std::string>{"lower", "upper", "count", plot.drawn, "plot"});
  };
  const bool all = for_each_quantity(run, source, chosen_names(run, source), doubts, add);
  if (!all && by_name.empty()) return failure_status;
  note_doubts(run, source, doubts);
  if (run.options.output == Output::json) {
    print(run, Value::object({{"fields", Value::object(by_name)}}).json + '\n');
  } else if (run.options.output == Output::csv) {
    print(run, as_csv(rows, {"field", "lower", "upper", "count", "weight", "min", "max", "mean", "volume",
                             "integral", "volume_mean"}));
  } else {
    print(run, tables);
  }
  return all ? 0 : failure_status;
}

}  // namespace cli
