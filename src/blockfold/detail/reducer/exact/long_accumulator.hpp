#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <blockfold/detail/reducer/exact/unbounded.hpp>
#include <blockfold/detail/support/floating.hpp>

namespace blockfold::detail {

/// A fixed-point number that holds, with no rounding, the sum of 2^63 products of `Degree` doubles each. It
/// uses integers alone, so no compiler flag can change it.
///
/// Its digits are in base 2^32, signed, and have 32 bits to spare, so that an addition need not carry. The
/// members that add take `Shared` as true if other threads may be adding too; `carry` must then follow.
template <int Degree>
struct LongAccumulator {
  /// The exponent of the lowest bit.
  static constexpr int lowest = -1120 * Degree;
  static constexpr int size = 69 * Degree + 3;

  static constexpr unsigned plus_infinity = 1;
  static constexpr unsigned minus_infinity = 2;
  static constexpr unsigned not_a_number = plus_infinity | minus_infinity;

  std::int64_t digits[size];
  /// The terms that were not finite.
  unsigned special;
  /// No digit exceeds 2^32 times one more than this.
  unsigned load;

  KOKKOS_FORCEINLINE_FUNCTION static unsigned special_of(double not_finite) {
    return is_nan(not_finite) ? not_a_number : bits_of(not_finite) < 0 ? minus_infinity : plus_infinity;
  }

  template <bool Shared = false>
  KOKKOS_FUNCTION void add(const Unbounded& term) {
    const auto offset = static_cast<unsigned>(term.exponent - lowest);
    const auto first = static_cast<int>(offset / 32);
    const unsigned shift = offset % 32;
    const std::uint64_t upper = term.mantissa >> (32 - shift);
    const std::int64_t sign = term.negative ? -1 : 1;
    add_to_digit<Shared>(first, sign * static_cast<std::uint32_t>(term.mantissa << shift));
    add_to_digit<Shared>(first + 1, sign * static_cast<std::uint32_t>(upper));
    add_to_digit<Shared>(first + 2, sign * static_cast<std::uint32_t>(upper >> 32U));
    add_load<Shared>(1);
  }

  template <bool Shared = false>
  KOKKOS_FUNCTION void add(double term) {
    if (is_finite(term)) return add<Shared>(Unbounded::of(term));
    note<Shared>(special_of(term));
  }

  /// Adds `multiple` × 2^`exponent`.
  KOKKOS_FUNCTION void add(std::int64_t multiple, int exponent) {
    add(Unbounded{magnitude(multiple), exponent, multiple < 0});
  }

  template <bool Shared = false>
  KOKKOS_FUNCTION void add(const LongAccumulator& other) {
    for (int digit = 0; digit < size; ++digit) add_to_digit<Shared>(digit, other.digits[digit]);
    if (other.special != 0) note<Shared>(other.special);
    add_load<Shared>(other.load + 1);
  }

  /// True after any shared addition.
  KOKKOS_FUNCTION bool must_carry() const { return load >= most_load; }

  /// Brings each digit within ±2^31. Unlike digits from zero up, that leaves the leading ones of a negative
  /// number zero. It is out of line because it is rare, and because nvcc would put every digit in a register.
  __attribute__((noinline)) KOKKOS_FUNCTION void carry() {
    for (int digit = 0; digit + 1 < size; ++digit) {
      const std::int64_t excess = (digits[digit] + base / 2) >> 32;
      digits[digit] -= excess * base;
      digits[digit + 1] += excess;
    }
    load = 0;
  }

  /// The sum, if `special` is not zero.
  template <class T>
  KOKKOS_FUNCTION T special_value() const {
    return value_of_special<T>(special);
  }

  template <class T>
  KOKKOS_FUNCTION static T value_of_special(unsigned kinds) {
    return kinds == not_a_number ? quiet_nan<T>() : kinds == plus_infinity ? infinity<T>() : -infinity<T>();
  }

  /// The sum of the finite terms.
  KOKKOS_FUNCTION Unbounded value() const {
    Unbounded result;
    return from_leading_digits(result) ? result : from_all_digits();
  }

 private:
  static constexpr std::int64_t base = std::int64_t{1} << 32;
  static constexpr unsigned most_load = 1U << 29U;

  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t join(std::int64_t high, std::int64_t low) {
    return static_cast<std::uint64_t>(high) << 32U | static_cast<std::uint32_t>(low);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t any_of_eight(int first) const {
    const std::int64_t* const group = digits + first;
    return group[0] | group[1] | group[2] | group[3] | group[4] | group[5] | group[6] | group[7];
  }

  /// A grouping finishes many totals, and four digits decide most. This fails if the leading ones cancel, or
  /// if those below might change the leading 64 bits.
  KOKKOS_FORCEINLINE_FUNCTION bool from_leading_digits(Unbounded& result) const {
    int top = size - 1;
    while (top >= 7 && any_of_eight(top - 7) == 0) top -= 8;
    while (top >= 0 && digits[top] == 0) --top;
    if (top < 0) return true;
    if (magnitude(digits[top]) >= base / 4) ++top;
    if (top < 4 || top == size) return false;

    // What this leaves out is between -1 and 2.
    const std::int64_t fourth = digits[top - 3] + (digits[top - 4] >> 32);
    const std::int64_t third = digits[top - 2] + (fourth >> 32);
    const std::int64_t second = digits[top - 1] + (third >> 32);
    const std::int64_t first = digits[top] + (second >> 32);
    if (magnitude(first) >= base / 2) return false;
    const auto sign = static_cast<std::uint64_t>(first >> 63);
    const std::uint64_t lower = (join(third, fourth) ^ sign) - sign;
    const std::uint64_t upper = (join(first, second) ^ sign) - (lower == 0 ? sign : 0);
    if (upper < 256) return false;

    const auto spare = static_cast<unsigned>(Kokkos::countl_zero(upper));
    const std::uint64_t dropped = lower << spare;
    const std::uint64_t margin = std::uint64_t{2} << spare;
    if (dropped + margin <= 2 * margin && any_below(top - 3)) return false;
    result = {upper << spare | lower >> (64 - spare) | (dropped != 0 ? 1U : 0U),
              lowest + 32 * (top - 1) - static_cast<int>(spare), sign != 0};
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool any_below(int end) const {
    if (end >= 8) {
      for (int first = 0; first < end - 8; first += 8) {
        if (any_of_eight(first) != 0) return true;
      }
      return any_of_eight(end - 8) != 0;
    }
    std::int64_t any = 0;
    for (int digit = 0; digit < end; ++digit) any |= digits[digit];
    return any != 0;
  }

  __attribute__((noinline)) KOKKOS_FUNCTION Unbounded from_all_digits() const {
    LongAccumulator sum = *this;
    sum.carry();
    int top = size - 1;
    while (top > 0 && sum.digits[top] == 0) --top;
    const bool negative = sum.digits[top] < 0;
    // The magnitude, in digits from zero up.
    std::int64_t borrow = 0;
    for (int digit = 0; digit <= top; ++digit) {
      const std::int64_t part = (negative ? -sum.digits[digit] : sum.digits[digit]) + borrow;
      sum.digits[digit] = part & (base - 1);
      borrow = part >> 32;
    }
    while (top > 0 && sum.digits[top] == 0) --top;
    if (sum.digits[top] == 0) return {};

    const auto at = [&](int digit) { return static_cast<std::uint64_t>(digit >= 0 ? sum.digits[digit] : 0); };
    const auto spare = static_cast<unsigned>(Kokkos::countl_zero(static_cast<std::uint32_t>(at(top))));
    const std::uint64_t third = at(top - 2) << spare;
    bool more = static_cast<std::uint32_t>(third) != 0;
    for (int digit = 0; digit < top - 2; ++digit) more = more || sum.digits[digit] != 0;
    return {(at(top) << 32U | at(top - 1)) << spare | third >> 32U | (more ? 1U : 0U),
            lowest + 32 * (top - 1) - static_cast<int>(spare), negative};
  }

  template <bool Shared>
  KOKKOS_FORCEINLINE_FUNCTION void add_load([[maybe_unused]] unsigned more) {
    if constexpr (Shared) {
      Kokkos::atomic_store(&load, unsigned{most_load});
    } else {
      load += more;
      if (must_carry()) carry();
    }
  }

  template <bool Shared>
  KOKKOS_FUNCTION void note(unsigned kind) {
    if constexpr (Shared) {
      Kokkos::atomic_or(&special, kind);
      add_load<true>(0);
    } else {
      special |= kind;
    }
  }

  template <bool Shared>
  KOKKOS_FORCEINLINE_FUNCTION void add_to_digit(int digit, std::int64_t amount) {
    if constexpr (Shared) {
      // A digit counts from -2^39 up to 2^39. The one thread whose addition passes an end moves the excess
      // on, and until each has done so a digit is at most a few times 2^40 a thread beyond that.
      constexpr int bits = 40;
      constexpr std::int64_t half = std::int64_t{1} << (bits - 1);
      for (; amount != 0; ++digit) {
        const std::int64_t before = Kokkos::atomic_fetch_add(&digits[digit], amount);
        const std::int64_t excess = ((before + amount + half) >> bits) - ((before + half) >> bits);
        if (excess != 0) Kokkos::atomic_add(&digits[digit], -excess * 2 * half);
        amount = excess * (2 * half / base);
      }
    } else {
      digits[digit] += amount;
    }
  }
};

}  // namespace blockfold::detail
