#include <blockfold/formats/packing.hpp>

#include <algorithm>
#include <cmath>

namespace blockfold::formats {

long double Precision::nearest(long double number) const {
  if (digits == 0 || number == 0 || !std::isfinite(number)) return number;
  const int unit = std::max(std::ilogb(number), least_exponent) - digits + 1;
  const long double rounded = std::ldexp(std::nearbyint(std::ldexp(number, -unit)), unit);
  return rounded != 0 ? rounded : number;
}

double Precision::epsilon() const {
  constexpr int most = std::numeric_limits<double>::digits;
  return std::ldexp(1.0, digits == 0 ? -most : -std::min(digits, most));
}

bool Packing::has_range() const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return least > -infinity || greatest < infinity;
}

long double Packing::stored_for(double value, Precision precision) const {
  const long double factor = scale.value_or(1);
  const long double shift = offset.value_or(0);
  const long double stored = (value - shift) / factor;
  const long double whole = std::nearbyint(stored);
  const long double slack = 2 * epsilon * (std::fabs(whole) + std::fabs(shift / factor));
  // A float may lie between two whole numbers that are within the slack.
  const bool snaps = std::fabs(stored - whole) <= slack && (precision.digits == 0 || slack < 0x1p-40);
  return snaps ? whole : precision.nearest(stored);
}

double Packing::as_held(double typed, Precision precision) const {
  if (!is_scaled()) return static_cast<double>(precision.nearest(typed));
  const long double stored = stored_for(typed, precision);
  if (!std::isfinite(stored) || (precision.digits == 0 && stored != std::floor(stored))) return typed;
  // Rounded twice, as a cell is.
  const double scaled = static_cast<double>(stored) * scale.value_or(1);
  return scaled + offset.value_or(0);
}

}  // namespace blockfold::formats
