#include <blockfold/detail/host/grouped/exact/digit_table.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <utility>

#include <blockfold/detail/host/dispatch.hpp>

namespace blockfold::detail::host {
namespace {

constexpr std::uint64_t digit_mask = (std::uint64_t{1} << unsigned{DigitTable::digit_bits}) - 1;

using BatchDigits = std::uint64_t[DigitBatch::most_outputs];

/// Adds a batch of a plane's pairs, shifted up by less than 32 bits.
struct SplitLoop {
  [[gnu::always_inline]] static void run(int shift, const std::uint64_t& first, BatchDigits& sums) {
    BatchDigits digits[2];
    BLOCKFOLD_UNROLL(4)
    for (std::ptrdiff_t output = 0; output < DigitBatch::most_outputs; ++output) {
      digits[0][output] = (&first)[2 * output];
      digits[1][output] = (&first)[2 * output + 1];
    }
    add(digits[0], shift, &sums);
    add(digits[1], (shift + DigitTable::digit_bits) % 32, &sums + (shift + DigitTable::digit_bits) / 32);
  }

  [[gnu::always_inline]] static void add(const BatchDigits& digits, int shift, BatchDigits* sums) {
    const auto part = [shift](std::uint64_t digit, int n) __attribute__((always_inline)) {
      const std::uint64_t upper = digit >> static_cast<unsigned>(32 - shift);
      return n == 2 ? upper >> 32U : (n == 1 ? upper : digit << static_cast<unsigned>(shift)) & 0xffffffffU;
    };
    BLOCKFOLD_UNROLL(4)
    for (int output = 0; output < DigitBatch::most_outputs; ++output) {
      for (int n = 0; n < 3; ++n) sums[n][output] += part(digits[output], n) - part(DigitTable::bias, n);
    }
  }
};

/// Brings each digit but the last within ±2^31, so that the leading one is significant whatever the sign.
struct CarryLoop {
  [[gnu::always_inline]] static void run(int count, BatchDigits& first) {
    constexpr std::uint64_t half = std::uint64_t{1} << 31U;
    for (BatchDigits* digits = &first; count > 1; --count, ++digits) {
      BLOCKFOLD_UNROLL(4)
      for (int output = 0; output < DigitBatch::most_outputs; ++output) {
        // AVX2 shifts only unsigned numbers of this size.
        const std::uint64_t raised = digits[0][output] + DigitTable::bias + half;
        digits[0][output] = (raised & 0xffffffffU) - half;
        digits[1][output] += (raised >> 32U) - (DigitTable::bias >> 32U);
      }
    }
  }
};

template <class T>
T* moved_by(T* pointer, std::ptrdiff_t bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<std::byte*>(pointer) + bytes);
}

}  // namespace

// An odd number of cache lines keeps planes that lie one after another in different cache sets.
DigitTable::DigitTable(std::int64_t outputs, int copies, const PlaneSource& source)
    : pitch_(((outputs + padding + 3) / 4 | 1) * 4), copies_(copies), source_(source) {}

void DigitTable::clear() {
  const auto release = [&](std::uint64_t*& digits) {
    if (digits == nullptr) return;
    std::memcpy(digits, static_cast<const void*>(&spare_), sizeof spare_);
    spare_ = std::exchange(digits, nullptr);
  };
  for (int index = first_; index < end_; ++index) release(planes_[index]);
  release(planes_[special_plane]);
  first_ = digit_planes;
  end_ = 0;
}

std::uint64_t* DigitTable::make_plane(std::ptrdiff_t index) {
  std::uint64_t* digits = spare_;
  if (digits != nullptr) {
    std::memcpy(static_cast<void*>(&spare_), digits, sizeof spare_);
  } else {
    digits = static_cast<std::uint64_t*>(source_.take(source_.owner, 2 * pitch_ * copies_ * sizeof *digits));
  }
  std::fill_n(digits, 2 * pitch_ * copies_, bias);
  if (index != special_plane) {
    first_ = std::min(first_, static_cast<int>(index));
    end_ = std::max(end_, static_cast<int>(index) + 1);
  }
  return planes_[index] = digits;
}

void DigitTable::carry(std::ptrdiff_t index, std::ptrdiff_t output) {
  std::uint64_t* pair = planes_[index] + 2 * output;
  const auto take_excess = [](std::uint64_t& digit) {
    const std::int64_t excess = static_cast<std::int64_t>(digit - bias) >> digit_bits;
    digit = bias + (digit & digit_mask);
    return static_cast<std::uint64_t>(excess);
  };
  if (must_carry(pair[0])) pair[1] += take_excess(pair[0]);
  while (must_carry(pair[1])) {
    const std::uint64_t excess = take_excess(pair[1]);
    pair = plane(++index) + 2 * output;
    pair[1] += excess;
  }
}

void DigitTable::add(int output, std::uint64_t mantissa, int exponent, bool negative) {
  if (mantissa == 0) return;
  const auto with_sign = [negative](std::uint64_t digit) { return negative ? 0 - digit : digit; };
  const int index = plane_of(exponent);
  const auto shift = static_cast<unsigned>(exponent - unit_of(index));
  const std::uint64_t upper = mantissa >> (digit_bits - shift);
  add_pair(index, output, with_sign(mantissa << shift & digit_mask), with_sign(upper & digit_mask));
  if (upper > digit_mask) add_pair(index + 1, output, 0, with_sign(upper >> unsigned{digit_bits}));
}

void DigitTable::add(int output, double term) {
  const auto bits = std::bit_cast<std::uint64_t>(term);
  const auto biased = static_cast<int>(bits >> 52U & 0x7ffU);
  const std::uint64_t leading = std::uint64_t{1} << 52U;
  const std::uint64_t fraction = bits & (leading - 1);
  const bool negative = bits >> 63U != 0;
  if (biased == 0x7ff) {
    plane(special_plane)[2 * std::ptrdiff_t{output}] |= fraction != 0 ? 3U : negative ? 2U : 1U;
  } else {
    add(output, fraction | (biased != 0 ? leading : 0), std::max(biased, 1) - 1075, negative);
  }
}

template <class T>
void DigitTable::add_spread(int output, const TypedTile<T>& tile) {
  if (spread_ == nullptr) spread_ = new (source_.take(source_.owner, sizeof *spread_)) simd::ExponentTable;
  if (output != spread_output_) close();
  spread_output_ = output;
  spread_->add(tile, spread_sink());
}

template void DigitTable::add_spread(int, const TypedTile<float>&);
template void DigitTable::add_spread(int, const TypedTile<double>&);

void DigitTable::close() {
  if (spread_ != nullptr) spread_->drain(spread_sink());
}

simd::ExactSink DigitTable::spread_sink() {
  return {this,
          [](void* total, std::uint64_t mantissa, int exponent, bool negative) {
            auto& table = *static_cast<DigitTable*>(total);
            table.add(table.spread_output_, mantissa, exponent, negative);
          },
          nullptr};
}

void DigitBatch::widen(int first, int end) {
  if (first_ == end_) first_ = end_ = first;
  for (; first_ > first; --first_) std::ranges::fill(digits_[first_ - 1], 0);
  for (; end_ < end; ++end_) std::ranges::fill(digits_[end_], 0);
}

void DigitBatch::add(const DigitTable& table) {
  for (int index = table.first_; index < table.end_; ++index) {
    if (table.planes_[index] == nullptr) continue;
    const int offset = DigitTable::unit_of(index) - lowest;
    widen(offset / 32, (offset + DigitTable::digit_bits) / 32 + 3);
    for (int copy = 0; copy < table.copies_; ++copy) {
      dispatch<SplitLoop>(offset % 32, table.planes_[index][2 * (copy * table.pitch_ + first_output_)],
                          digits_[offset / 32]);
    }
  }
  // At most four of the planes' digits reach one of these.
  load_ += 4 * table.copies_;
  if (const std::uint64_t* const notes = table.planes_[DigitTable::special_plane]) {
    for (int output = 0; output < count_; ++output)
      specials_[output] |= static_cast<unsigned>(notes[2 * (first_output_ + output)]);
  }
}

void DigitBatch::write(const Target& target) {
  dispatch<CarryLoop>(end_ - first_, digits_[first_]);
  const int count = count_;
  const std::ptrdiff_t stride = target.stride;
  for (int digit = first_, end = end_; digit < end; ++digit) {
    std::int64_t* const to = target.digits + (digit - (target.lowest - lowest) / 32);
    BLOCKFOLD_UNROLL(4)
    for (int output = 0; output < count; ++output)
      *moved_by(to, output * stride) = static_cast<std::int64_t>(digits_[digit][output]);
  }
  for (int output = 0; output < count; ++output) {
    *moved_by(target.special, output * stride) = specials_[output];
    *moved_by(target.load, output * stride) = load_;
  }
}

}  // namespace blockfold::detail::host
