#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "cli/commands/binned.hpp"

namespace cli {
namespace {

constexpr int most_usual_bins = 64;

/// A coordinate, or the distance from a centre.
class Abscissa {
 public:
  Abscissa(const Options& options, const Source& source, const Field& field)
      : grid_(field.grid.get()), is_radius_(options.along == "radius"), centre_(grid_->rank()) {
    if (grid_->is_mesh && !grid_->has_positions) source.refuse("has no coordinates for a profile");
    if (!is_radius_) {
      centre_[source.axis_named(field, options.along)] = 0;
      return;
    }
    const auto given = static_cast<int>(options.centre.size());
    if (given > grid_->rank()) source.refuse(field.name + " has fewer axes than --centre has numbers");
    const bool is_curved = grid_->is_mesh && grid_->axes.back().name != "x";
    if (is_curved && grid_->axes.back().name != "r")
      source.refuse("has the coordinates " + grid_->geometry + ", in which a radius is not known");
    if (is_curved && std::ranges::count(options.centre, 0) != given)
      source.refuse("is not Cartesian, so the centre must be the origin");
    for (int axis = 0; axis < grid_->rank(); ++axis) {
      const int place = grid_->is_mesh ? grid_->rank() - 1 - axis : axis;
      // The one layer of a flat mesh is not away from the centre, unless that is given.
      if (grid_->axes[axis].is_angle || (place >= given && field.sizes[axis] == 1 && is_flat(axis))) continue;
      centre_[axis] = place < given ? options.centre[place] : 0;
    }
    if (const double farthest = range().upper; std::isnormal(farthest))
      unit_ = std::ldexp(1.0, std::ilogb(farthest));
  }

  /// As a text of diagnostics spells it.
  std::string key() const {
    std::string squares;
    for (int axis = 0; axis < grid_->rank(); ++axis) {
      if (!centre_[axis]) continue;
      if (!is_radius_) return Quantity::coordinate(axis);
      squares += fmt::format("{}(({} - {}) / {})^2", squares.empty() ? "" : " + ", Quantity::coordinate(axis),
                             *centre_[axis], unit_);
    }
    return squares.empty() ? "0" : fmt::format("sqrt({}) * {}", squares, unit_);
  }

  /// What the grid spans.
  Range range() const {
    Range range{0, 0};
    for (int axis = 0; axis < grid_->rank(); ++axis) {
      if (!centre_[axis]) continue;
      const auto [lower, upper] = grid_->span(axis);
      if (!is_radius_) return {lower, upper};
      const double centre = *centre_[axis];
      range = {std::hypot(range.lower, std::max({lower - centre, centre - upper, 0.0})),
               std::hypot(range.upper, std::max(upper - centre, centre - lower))};
    }
    return range;
  }

  /// The least and the greatest of the blocks' mean widths of a cell.
  Range widths() const {
    Range widths{Range().upper, 0};
    for (std::int64_t block = 0; block < grid_->blocks(); ++block) {
      for (int axis = 0; axis < grid_->rank() && !grid_->is_left_out(block); ++axis) {
        const formats::Line& line = grid_->line(block, axis);
        if (!centre_[axis] || line.cells == 0) continue;
        const double width = (line.upper - line.lower) / static_cast<double>(line.cells);
        widths = {std::min(widths.lower, width), std::max(widths.upper, width)};
      }
    }
    return widths;
  }

 private:
  /// Whether no two blocks lie side by side along an axis.
  bool is_flat(int axis) const {
    double lower = Range().lower;
    double upper = Range().upper;
    for (std::int64_t block = 0; block < grid_->blocks(); ++block) {
      lower = std::max(lower, grid_->line(block, axis).lower);
      upper = std::min(upper, grid_->line(block, axis).upper);
    }
    return lower < upper;
  }

  const Grid* grid_;
  bool is_radius_;
  /// Empty for an axis that has no part in it.
  std::vector<std::optional<double>> centre_;
  /// A power of two in which the squares of distances stay in range.
  double unit_ = 1;
};

Plot profile_of(const Run& run, const Source& source, const Quantity& quantity) {
  const Abscissa abscissa(run.options, source, quantity.cells());
  const bool by_volume = has_volumes(run, *quantity.cells().grid);
  const Range range = range_of(run, [&] {
    Range all = abscissa.range();
    if (run.options.logarithmic && all.lower <= 0)
      all.lower = std::min(abscissa.widths().lower, all.upper) / 2;
    return run.options.logarithmic && all.upper <= 0 ? Range{1, 1} : all;
  });
  // Narrower bins than cells would leave gaps.
  const double cells = std::round((range.upper - range.lower) / abscissa.widths().upper);
  const int usual = cells < most_usual_bins ? std::max(static_cast<int>(cells), 1) : most_usual_bins;
  const Binning binning{run.options.bins > 0 ? run.options.bins : usual, range, run.options.logarithmic};
  std::vector<Bin> bins = quantity.profile(abscissa.key(), binning);
  // With no range given, only a logarithm leaves cells below, and they begin where the grid does.
  if (std::isinf(run.options.range.value_or(Range()).lower))
    bins[binning.bins].lower = abscissa.range().lower;
  bins = in_order(std::move(bins), binning);

  const bool draws_by_volume = by_volume && run.options.weight.empty();
  Plot plot{{}, {}, draws_by_volume ? "volume_mean" : "mean"};
  for (const Bin& bin : bins) {
    Row& row = plot.rows.emplace_back(Row{{"lower", Value::real(bin.lower)},
                                          {"upper", Value::real(bin.upper)},
                                          {"count", Value::integer(bin.count)},
                                          {"min", value_of(bin.min)},
                                          {"max", value_of(bin.max)},
                                          {"mean", Value::real(bin.mean)}});
    if (bin.weight) row.emplace_back("weight", Value::real(*bin.weight));
    if (by_volume) {
      row.insert(row.end(), {{"volume", Value::real(bin.volume)},
                             {"integral", Value::real(bin.integral)},
                             {"volume_mean", Value::real(bin.volume_mean)}});
    }
    // What is outside the range must not flatten the picture of what is inside.
    const bool is_drawn = std::isfinite(bin.lower) && std::isfinite(bin.upper);
    plot.heights.push_back(!is_drawn ? std::nan("") : draws_by_volume ? bin.volume_mean : bin.mean);
  }
  return plot;
}

}  // namespace

int profile(const Run& run) {
  return print_plots(run, false, [&](const Source& source, const Quantity& quantity) {
    return profile_of(run, source, quantity);
  });
}

}  // namespace cli
