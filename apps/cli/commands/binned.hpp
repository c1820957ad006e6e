#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/commands/commands.hpp"

// What `profile` and `histogram` share.

namespace cli {

using formats::Bin;
using formats::Binning;

struct Plot {
  std::vector<Row> rows;
  /// For each row, what the terminal draws.
  std::vector<double> heights;
  /// The key of that.
  std::string drawn;
};

/// The options' range, with `found()` for any end that they leave out. A single point is widened.
Range range_of(const Run& run, const std::function<Range()>& found);

/// The rows to print: the cells below the range, the bins, the cells above and those that are NaN. Only a
/// bin has a row if it is empty.
std::vector<Bin> in_order(std::vector<Bin> bins, const Binning& binning);

/// Prints `plot_of` each chosen field: with bars from zero, or else with a mark for each row.
int print_plots(const Run& run, bool bars,
                const std::function<Plot(const Source&, const Quantity&)>& plot_of);

}  // namespace cli
