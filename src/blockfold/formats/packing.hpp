#pragma once

#include <limits>
#include <optional>
#include <vector>

#include <blockfold/formats/stored_number.hpp>

namespace blockfold::formats {

/// Describes how finely a stored type holds numbers. It does not describe the type's largest number.
struct Precision {
  /// The number of bits in the significand, or 0 for an integer type.
  int digits = 0;
  /// The binary exponent of the least normal number, such as -126 for a float.
  int least_exponent = 0;

  /// Returns `number` rounded to the nearest value of the type. It returns `number` unchanged if that would
  /// round to zero, or if the type is an integer type.
  long double nearest(long double number) const;

  /// Returns the largest relative error of rounding a normal number to the type. For an integer type, or one
  /// wider than a double, it returns that of a double.
  double epsilon() const;
};

/// Says how the stored numbers of a field become values, and which of them mark a cell as missing. A value is
/// the stored number times `scale`, plus `offset`.
struct Packing {
  /// The stored numbers that mark a cell as missing.
  std::vector<StoredNumber> fills;
  /// The least valid stored number. A smaller one marks a cell as missing.
  StoredNumber least = -std::numeric_limits<double>::infinity();
  /// The greatest valid stored number. A larger one marks a cell as missing.
  StoredNumber greatest = std::numeric_limits<double>::infinity();
  /// Whether integers that are stored in a signed type are to be read as unsigned.
  bool is_unsigned = false;
  /// The factor by which a stored number is multiplied, if there is one.
  std::optional<double> scale;
  /// The number that is added after scaling, if there is one.
  std::optional<double> offset;
  /// The `Precision::epsilon` of the scale or of the offset, whichever is stored less precisely.
  double epsilon = 0;

  /// Returns whether there is a scale or an offset.
  bool is_scaled() const { return scale || offset; }
  /// Returns whether `least` or `greatest` limits the valid numbers.
  bool has_range() const;
  /// Returns whether any stored number would mark a cell as missing.
  bool may_lack_values() const { return !fills.empty() || has_range(); }

  /// Returns the number that would be stored for `value` in a type of this `precision`. For an integer type,
  /// the result is a whole number only if the field can hold `value`, to within the precision of the scale
  /// and the offset.
  long double stored_for(double value, Precision precision) const;

  /// Returns the value that a cell would have if the number `typed` were written to it, in a type of this
  /// `precision`. For a float, 0.1 thus becomes the float nearest to 0.1. If a field of integers cannot hold
  /// the number, it returns `typed`.
  double as_held(double typed, Precision precision) const;
};

}  // namespace blockfold::formats
