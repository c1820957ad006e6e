#include <blockfold/detail/grouping/edge_list.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>

#include <blockfold/core/error.hpp>

namespace blockfold::detail {
namespace {

void check_bins(const char* call, std::int64_t bins) {
  constexpr std::int64_t most = 1 << 28;
  if (bins < 1 || bins > most)
    fail(call, "there must be from 1 to " + std::to_string(most) + " bins, not " + std::to_string(bins));
}

}  // namespace

std::vector<double> spaced_edges(std::int64_t bins, double lower, double upper, bool logarithmic) {
  const char* const call = logarithmic ? "Edges::logarithmic" : "Edges::linear";
  check_bins(call, bins);
  if (!(lower < upper) || !std::isfinite(lower) || !std::isfinite(upper) || (logarithmic && lower <= 0)) {
    fail(call, std::string("the ends must be finite") + (logarithmic ? ", positive" : "") +
                   " and increasing, but they are " + describe_number(lower) + " and " +
                   describe_number(upper));
  }
  // The extra digits make whole numbers, tenths and decades come out as they would be typed.
  using Wide = long double;
  const Wide first = logarithmic ? std::log10(Wide{lower}) : lower;
  const Wide last = logarithmic ? std::log10(Wide{upper}) : upper;
  std::vector<double> edges(bins + 1);
  for (std::int64_t index = 0; index <= bins; ++index) {
    const Wide edge =
        (first * static_cast<Wide>(bins - index) + last * static_cast<Wide>(index)) / static_cast<Wide>(bins);
    edges[index] = static_cast<double>(logarithmic ? std::pow(Wide{10}, edge) : edge);
  }
  edges.front() = lower;
  edges.back() = upper;
  return edges;
}

simd::BinGrid grid_of(const char* call, const std::vector<double>& edges) {
  if (edges.size() < 2) fail(call, "there must be two edges at least, not " + std::to_string(edges.size()));
  check_bins(call, std::ssize(edges) - 1);
  for (std::size_t index = 1; index < edges.size(); ++index) {
    if (edges[index - 1] < edges[index]) continue;
    fail(call, "the edges must increase, but edge " + std::to_string(index - 1) + " is " +
                   describe_number(edges[index - 1]) + " and edge " + std::to_string(index) + " is " +
                   describe_number(edges[index]));
  }

  simd::BinGrid grid{static_cast<int>(edges.size() - 1), false, edges.front(), edges.back(), 0, -1, 1};
  grid.scale = grid.bins / (grid.upper - grid.lower);
  if (!std::isnormal(grid.scale)) return grid;
  // A key's place never falls as the key rises, so the two sides of each edge bound those of all the others.
  const auto place = [&](double key) { return (key - grid.lower) * grid.scale; };
  for (int edge = 1; edge < grid.bins; ++edge) {
    grid.above = std::max(grid.above, place(std::nextafter(edges[edge], grid.lower)) - edge);
    grid.below = std::min(grid.below, place(edges[edge]) - (edge - 1));
  }
  grid.even = grid.above < 0.25 && grid.below > 0.75;
  return grid;
}

}  // namespace blockfold::detail
