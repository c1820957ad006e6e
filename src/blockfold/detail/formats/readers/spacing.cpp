#include <blockfold/detail/formats/readers/spacing.hpp>

#include <cmath>
#include <numeric>

namespace blockfold::formats::detail {

double Spacing::share(std::int64_t index, int on_level) const {
  return static_cast<double>(index) / std::ldexp(static_cast<double>(cells), on_level - level);
}

double Spacing::at(double share) const {
  return std::lerp(lower, upper, geometric_curve::length(growth, share));
}

double Spacing::width(std::int64_t index, int on_level) const {
  if (growth == 0) return (upper - lower) / std::ldexp(static_cast<double>(cells), on_level - level);
  return (upper - lower) * std::exp(growth * share(index, on_level)) *
         geometric_curve::length(growth, share(1, on_level));
}

void Spacing::pass_through(double share, double coordinate, double slack) {
  // More growth draws every inner face towards the lower end.
  double least = growth - slack;
  double most = growth + slack;
  for (int step = 0; step < 40; ++step) {
    growth = std::midpoint(least, most);
    (at(share) > coordinate ? least : most) = growth;
  }
}

}  // namespace blockfold::formats::detail
