#pragma once

#include <limits>
#include <optional>
#include <vector>

namespace blockfold::formats {

/// The numbers that a type can hold, but for its largest.
struct Precision {
  /// Of the significand, or 0 for a type of integer.
  int digits = 0;
  /// That of the least normal number.
  int least_exponent = 0;

  /// The nearest number of a floating type. One that is too small for the type is left as it is.
  long double nearest(long double number) const;

  /// The most by which rounding to the type changes a number, as a share of it.
  double epsilon() const;
};

/// How stored numbers become values.
struct Packing {
  /// Stored numbers that mean no value.
  std::vector<long double> fills;
  /// Those outside these mean no value either.
  long double least = -std::numeric_limits<long double>::infinity();
  long double greatest = std::numeric_limits<long double>::infinity();
  bool is_unsigned = false;
  std::optional<double> scale;
  std::optional<double> offset;
  /// That of the less precise of those two.
  double epsilon = 0;

  bool is_scaled() const { return scale || offset; }
  bool has_range() const;
  bool may_lack_values() const { return !fills.empty() || has_range(); }

  /// The number that would be stored for a value. It is whole only if the value is one that the field can
  /// have, to the precision of the scale and the offset.
  long double stored_for(double value, Precision precision) const;

  /// What a cell holds if `typed` was written to it, so that 0.1 is the float that was written as 0.1.
  double as_held(double typed, Precision precision) const;
};

}  // namespace blockfold::formats
