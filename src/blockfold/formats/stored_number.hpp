#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>

namespace blockfold::formats {

/// An integer type that holds any 64-bit integer, and any sum of such cells.
__extension__ using Wide = __int128;

/// Holds any number that a file stores, with every digit. A `long double` alone would not do, because on some
/// platforms it is only a double, and rounds 64-bit integers. Every arithmetic type converts to this one.
class StoredNumber {
 public:
  /// Makes zero.
  StoredNumber() = default;

  /// Holds the floating-point `number`.
  template <std::floating_point T>
  StoredNumber(T number) : base_(number) {}

  /// Holds the integer `number`.
  template <std::integral T>
    requires(sizeof(T) <= sizeof(std::int64_t))
  StoredNumber(T number) {
    if constexpr (sizeof(T) == sizeof(std::int64_t)) {
      // Without its last 11 bits, any integer fits a double.
      if (number / (T{1} << 53U) != 0) rest_ = static_cast<int>(number % 2048);
    }
    base_ = static_cast<long double>(number - static_cast<T>(rest_));
  }

  /// Returns the number that the whole of `text` spells, or nothing. It is rounded to a `long double`, unless
  /// it is a 64-bit integer that is written with no point and no exponent.
  static std::optional<StoredNumber> parse(const std::string& text);

  /// Returns the number, rounded to a `long double`.
  long double real() const { return rest_ == 0 ? base_ : base_ + rest_; }

  /// Returns the number exactly, if it is whole and its magnitude is at most 2⁶⁴.
  std::optional<Wide> integer() const;

  /// Returns the difference of `a` and `b`. Only the result is rounded, so it is zero only if they are equal.
  friend long double operator-(const StoredNumber& a, const StoredNumber& b) {
    return (a.base_ - b.base_) + (a.rest_ - b.rest_);
  }

  /// Returns the sum with `shift`. It is rounded to a `long double`, or to a 64-bit integer if that is finer.
  StoredNumber operator+(long double shift) const;

  /// Compares `a` with `b` exactly. NaN is unordered, as usual.
  friend std::partial_ordering operator<=>(const StoredNumber& a, const StoredNumber& b) {
    return a.rest_ == b.rest_ ? a.base_ <=> b.base_ : a - b <=> 0.0L;
  }

  /// Returns whether `a` and `b` are exactly the same number.
  friend bool operator==(const StoredNumber& a, const StoredNumber& b) { return std::is_eq(a <=> b); }

 private:
  /// The number is the sum of the two. Only an integer of 2⁵³ or more has a rest.
  long double base_ = 0;
  int rest_ = 0;
};

}  // namespace blockfold::formats
