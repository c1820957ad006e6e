#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <random>
#include <tuple>
#include <type_traits>
#include <vector>

// The right answers, from plain loops that share nothing with the library.

namespace test {

/// A field's values in index order; a rejected cell has none.
template <class T>
using Cells = std::vector<std::optional<T>>;

template <class T>
struct Answers {
  std::int64_t count = 0;
  long double sum = 0;
  long double magnitudes = 0;
  long double squares = 0;
  long double spread = 0;
  long double greatest_magnitude = 0;
  /// For integers, modulo 2^64.
  std::uint64_t wrapped_sum = 0;
  std::uint64_t wrapped_magnitudes = 0;
  std::uint64_t wrapped_product = 1;
  /// Positions, or -1.
  std::int64_t least = -1;
  std::int64_t greatest = -1;
  /// Depends on every value and on their order.
  std::uint64_t hash = 0;
};

inline constexpr std::uint64_t hash_base = 1000003;

/// Whether `a` takes the place of `b` as the least (`sign` 1) or the greatest (`sign` -1).
inline bool displaces(long double a, long double b, int sign) {
  if (std::isnan(a) || std::isnan(b)) return !std::isnan(b);
  if (a == 0 && b == 0) return sign * std::copysign(1.0L, a) < sign * std::copysign(1.0L, b);
  return sign * a < sign * b;
}

template <class T>
Answers<T> oracle(const Cells<T>& cells) {
  Answers<T> answers;
  for (std::int64_t position = 0; position < std::ssize(cells); ++position) {
    if (!cells[position]) continue;
    const T cell = *cells[position];
    const auto value = static_cast<long double>(cell);
    ++answers.count;
    answers.sum += value;
    answers.magnitudes += std::fabs(value);
    answers.squares += value * value;
    if (displaces(std::fabs(value), answers.greatest_magnitude, -1))
      answers.greatest_magnitude = std::fabs(value);
    if (answers.least < 0 || displaces(value, *cells[answers.least], 1)) answers.least = position;
    if (answers.greatest < 0 || displaces(value, *cells[answers.greatest], -1)) answers.greatest = position;
    if constexpr (std::is_integral_v<T>) {
      answers.wrapped_sum += static_cast<std::uint64_t>(cell);
      answers.wrapped_magnitudes += static_cast<std::uint64_t>(std::fabs(value));
      answers.wrapped_product *= static_cast<std::uint64_t>(cell);
    }
    const std::int64_t digit =
        std::fabs(value) < 1e6 ? static_cast<std::int64_t>(static_cast<double>(cell) * 1024) : 7;
    answers.hash = answers.hash * hash_base + static_cast<std::uint64_t>(digit);
  }
  for (const auto& cell : cells) {
    const long double deviation = cell ? *cell - answers.sum / answers.count : 0;
    answers.spread += deviation * deviation;
  }
  return answers;
}

/// The sum, the product and the sum of magnitudes.
using IntegerTotals = std::tuple<std::int64_t, std::int64_t, std::uint64_t>;

/// Of signed integers. One that does not fit is at its nearest limit.
template <class T>
IntegerTotals limited_totals(const Cells<T>& cells) {
  __extension__ using Wide = __int128;
  constexpr Wide half = Wide{1} << 63U;
  Wide sum = 0;
  Wide product = 1;
  Wide magnitudes = 0;
  for (const auto& cell : cells) {
    if (!cell) continue;
    sum += *cell;
    product = std::clamp<Wide>(product * *cell, -half - 1, half + 1);
    magnitudes += *cell < 0 ? -Wide{*cell} : Wide{*cell};
  }
  return {std::clamp(sum, -half, half - 1), std::clamp(product, -half, half - 1),
          std::min(magnitudes, 2 * half - 1)};
}

enum class Data : std::uint8_t { spread, ties, rising, zeros, special };

inline constexpr Data all_data[] = {Data::spread, Data::ties, Data::rising, Data::zeros, Data::special};

/// Seeded values of one kind.
template <class T>
std::vector<T> make_values(std::int64_t count, Data data, std::mt19937_64& random) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values;
  for (std::int64_t index = 0; index < count; ++index) {
    const std::uint64_t bits = random();
    const double unit = static_cast<double>(bits >> 11U) * 0x1p-52 - 1;
    if (data == Data::ties) {
      values.push_back(static_cast<T>(bits % 50 == 0 ? bits / 50 % 3 : 1));
    } else if (data == Data::rising) {
      values.push_back(static_cast<T>(index));
    } else if constexpr (std::is_floating_point_v<T>) {
      values.push_back(static_cast<T>(data == Data::zeros ? (bits % 300 == 0) == (count % 2 == 0) ? 0.0 : -0.0
                                                          : unit * 100));
    } else {
      values.push_back(static_cast<T>(data == Data::zeros       ? 0
                                      : std::is_same_v<T, bool> ? bits % 2
                                                                : bits | 1U));
    }
  }
  for (int planted = 0; data == Data::special && count > 0 && planted < 3; ++planted) {
    const T specials[] = {Limits::has_infinity ? Limits::infinity() : Limits::max(),
                          Limits::has_infinity ? static_cast<T>(-1 * Limits::infinity()) : Limits::lowest(),
                          static_cast<T>(-1 * Limits::quiet_NaN())};
    const T special = specials[random() % 3];
    values[random() % count] = special;
  }
  return values;
}

}  // namespace test
