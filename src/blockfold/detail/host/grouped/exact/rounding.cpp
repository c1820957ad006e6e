#include <blockfold/detail/host/grouped/exact/rounding.hpp>

#include <algorithm>
#include <bit>

#include <blockfold/detail/host/dispatch.hpp>

namespace blockfold::detail::host {
namespace {

constexpr int rounded_together = DigitTable::padding;
constexpr unsigned table_digit_bits = DigitTable::digit_bits;
constexpr std::uint64_t below_a_unit = (std::uint64_t{1} << table_digit_bits) - 1;

/// One digit of several outputs, in two's complement.
using DigitRow = std::uint64_t[rounded_together];

/// Adds a plane's pairs to three rows. It keeps each amount within a digit, so that any number of planes fit.
struct AddPlaneLoop {
  [[gnu::always_inline]] static void run(int /*count*/, const std::uint64_t& first, DigitRow& lowest) {
    constexpr std::uint64_t bias = DigitTable::bias >> table_digit_bits;
    DigitRow* const rows = &lowest;
    BLOCKFOLD_UNROLL(4)
    for (std::ptrdiff_t output = 0; output < rounded_together; ++output) {
      const std::uint64_t lower = (&first)[2 * output];
      const std::uint64_t upper = (&first)[2 * output + 1];
      rows[0][output] += lower & below_a_unit;
      rows[1][output] += (upper & below_a_unit) + (lower >> table_digit_bits) - bias;
      rows[2][output] += (upper >> table_digit_bits) - bias;
    }
  }
};

/// Makes each of `count` digits but the last an unsigned one with nothing to carry.
struct NormaliseLoop {
  [[gnu::always_inline]] static void run(int count, DigitRow& lowest) {
    for (DigitRow* rows = &lowest; count > 1; --count, ++rows) {
      BLOCKFOLD_UNROLL(4)
      for (int output = 0; output < rounded_together; ++output) {
        // AVX2 shifts only unsigned numbers of this size.
        const std::uint64_t raised = rows[0][output] + DigitTable::bias;
        rows[0][output] = raised & below_a_unit;
        rows[1][output] += (raised >> table_digit_bits) - (DigitTable::bias >> table_digit_bits);
      }
    }
  }
};

__int128_t append_digit(__int128_t number, std::int64_t digit) {
  return number * (std::int64_t{1} << table_digit_bits) + digit;
}

/// Of (`whole` + a fraction) × 2^`unit`. `whole` has under 127 bits, and over 64 if there is a fraction.
[[gnu::always_inline]] inline LeadingBits leading_bits_of(__int128_t whole, bool fraction, int unit) {
  const auto sign = static_cast<std::int64_t>(whole >> 127U);
  const auto size = static_cast<__uint128_t>((whole ^ sign) - (fraction ? 0 : sign));
  const auto high = static_cast<std::uint64_t>(size >> 64U);
  const auto low = static_cast<std::uint64_t>(size);
  if (high == 0) return {low, unit, sign != 0, 0};
  const auto spare = static_cast<unsigned>(std::countl_zero(high));
  const bool more = fraction || low << spare != 0;
  return {high << spare | low >> (64 - spare) | (more ? 1U : 0U), unit + 64 - static_cast<int>(spare),
          sign != 0, 0};
}

}  // namespace

class Rounding {
 public:
  explicit Rounding(const DigitTables& tables) : tables_(tables) {
    for_each_table([&](const DigitTable& table) {
      first_ = std::min(first_, table.first_);
      end_ = std::max(end_, table.end_);
    });
  }

  void run(std::int64_t from, int count, LeadingBits* results) const {
    if (first_ >= end_) {
      std::fill_n(results, count, LeadingBits{});
    } else if (tables_.later_count == 0 && tables_.first->copies_ == 1 && first_ + 1 == end_) {
      from_one_plane(from, count, results);
    } else {
      for (int done = 0; done < count; done += rounded_together)
        from_all_planes(from + done, std::min(count - done, rounded_together), results + done);
    }
    for_each_table([&](const DigitTable& table) {
      const std::uint64_t* const notes = table.planes_[DigitTable::special_plane];
      for (int output = 0; notes != nullptr && output < count; ++output)
        results[output].special |= static_cast<std::uint8_t>(notes[2 * (from + output)]);
    });
  }

 private:
  template <class Visit>
  void for_each_table(const Visit& visit) const {
    visit(*tables_.first);
    const auto* const later = reinterpret_cast<const std::byte*>(tables_.later);
    for (int index = 0; index < tables_.later_count; ++index)
      visit(*reinterpret_cast<const DigitTable*>(later + index * tables_.stride));
  }

  void from_one_plane(std::int64_t from, int count, LeadingBits* results) const {
    const std::uint64_t* pair = tables_.first->planes_[first_] + 2 * from;
    const int unit = DigitTable::unit_of(first_);
    const auto digit = [](std::uint64_t biased) {
      return static_cast<std::int64_t>(biased - DigitTable::bias);
    };
    for (int output = 0; output < count; ++output, pair += 2)
      results[output] = leading_bits_of(append_digit(digit(pair[1]), digit(pair[0])), false, unit);
  }

  void from_all_planes(std::int64_t from, int count, LeadingBits* results) const {
    alignas(64) DigitRow rows[DigitTable::digit_planes + 2];
    const int size = end_ - first_ + 2;
    for (int row = 0; row < size; ++row) std::ranges::fill(rows[row], 0);
    // Each copy adds less than 2^54 to a digit.
    constexpr int most_copies = 128;
    int copies = 0;
    for_each_table([&](const DigitTable& table) {
      for (int copy = 0; copy < table.copies_; ++copy) {
        if (++copies % most_copies == 0) dispatch<NormaliseLoop>(size, rows[0]);
        for (int plane = table.first_; plane < table.end_; ++plane) {
          if (const std::uint64_t* const pairs = table.planes_[plane])
            dispatch<AddPlaneLoop>(0, pairs[2 * (copy * table.pitch_ + from)], rows[plane - first_]);
        }
      }
    });
    dispatch<NormaliseLoop>(size, rows[0]);

    for (int output = 0; output < count; ++output) {
      const auto digit = [&](int row) { return static_cast<std::int64_t>(rows[row][output]); };
      int row = size - 1;
      // Leading digits that only repeat the sign.
      std::int64_t top = digit(row);
      if (top == 0 || top == -1) {
        const auto filler = static_cast<std::uint64_t>(top) & below_a_unit;
        while (row > 0 && rows[row - 1][output] == filler) --row;
      }
      __int128_t whole = top;
      const auto is_short = [&] { return static_cast<std::uint64_t>(whole >> 65U) + 1 <= 1; };
      while (row > 0 && is_short()) whole = append_digit(whole, digit(--row));
      int below = row;
      while (below > 0 && digit(below - 1) == 0) --below;
      results[output] = leading_bits_of(whole, below > 0, DigitTable::unit_of(first_ + row));
    }
  }

  DigitTables tables_;
  /// The planes that any table has.
  int first_ = DigitTable::digit_planes;
  int end_ = 0;
};

void round_totals(const DigitTables& tables, std::int64_t from, int count, LeadingBits* results) {
  Rounding(tables).run(from, count, results);
}

}  // namespace blockfold::detail::host
