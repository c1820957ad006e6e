#include <blockfold/detail/host/kernels/bracket_kernels.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

#include <blockfold/detail/host/kernels/targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blockfold/detail/host/kernels/bracket_kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <blockfold/detail/host/kernels/vectors.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {
namespace {

using host::packet_cells;

/// It takes four bits at a time, set or not, because how many a word has is hard to predict.
HWY_INLINE int* list_set_bits(std::uint64_t bits, int first, int* indices) {
  int* const end = indices + std::popcount(bits);
  do {
    // The highest bit spares the count a branch for zero.
    for (int step = 0; step < 4; ++step, bits &= bits - 1)
      *indices++ = first + std::countr_zero(bits | std::uint64_t{1} << 63U);
  } while (bits != 0);
  return end;
}

template <class T, class Lane = OrdinalLane<T>>
void bracket(const host::RawTile& raw, Lane lower_end, Lane upper_end, Bracketed& found) {
  const host::TypedTile<T> tile = typed<T>(raw);
  // Eight lanes at most, so that a mask is one byte.
  const hn::CappedTag<T, 8> cells;
  const hn::RebindToSigned<decltype(cells)> integers;
  constexpr int step = hn::MaxLanes(cells);
  const auto lower = hn::Set(integers, lower_end);
  const auto upper = hn::Set(integers, upper_end);
  auto below_lower = hn::Zero(integers);
  auto above_lower = below_lower;
  auto above_upper = below_lower;
  auto nans = below_lower;

  // Gives a bit for each cell that is inside.
  const auto take = [&](int packet) HWY_ATTR __attribute__((always_inline)) {
    tile.prefetch(packet);
    const T* const first = tile.packet(packet);
    std::uint64_t inside = 0;
    for (int part = 0; part < packet_cells; part += step) {
      auto ordinals = hn::BitCast(integers, hn::LoadU(cells, first + part));
      if constexpr (std::is_floating_point_v<T>) {
        const auto magnitude = hn::Set(integers, std::numeric_limits<Lane>::max());
        const auto infinity = hn::Set(integers, std::bit_cast<Lane>(std::numeric_limits<T>::infinity()));
        // The difference is negative only for a NaN.
        nans = hn::Or(nans, hn::Sub(infinity, hn::And(ordinals, magnitude)));
        ordinals = hn::Xor(ordinals, hn::And(hn::BroadcastSignBit(ordinals), magnitude));
      }
      const auto past_lower = hn::Gt(ordinals, lower);
      below_lower = hn::Sub(below_lower, hn::VecFromMask(integers, hn::Lt(ordinals, lower)));
      above_lower = hn::Sub(above_lower, hn::VecFromMask(integers, past_lower));
      above_upper = hn::Sub(above_upper, hn::VecFromMask(integers, hn::Gt(ordinals, upper)));
      std::uint8_t bits[8] = {};
      hn::StoreMaskBits(integers, hn::And(past_lower, hn::Lt(ordinals, upper)), bits);
      inside |= std::uint64_t{bits[0]} << part;
    }
    return inside;
  };

  // The cells are listed as they come, while the next ones are on their way from memory.
  const int packets = tile.size / packet_cells;
  int* listed = found.inside_cells;
  int packet = 0;
  for (; packet + 4 <= packets; packet += 4) {
    std::uint64_t bits = 0;
    HWY_UNROLL(4)
    for (int part = 0; part < 4; ++part) bits |= take(packet + part) << (part * packet_cells);
    listed = list_set_bits(bits, packet * packet_cells, listed);
  }
  for (; packet < packets; ++packet) listed = list_set_bits(take(packet), packet * packet_cells, listed);
  found.inside = static_cast<int>(listed - found.inside_cells);
  found.below_lower = static_cast<int>(hn::GetLane(hn::SumOfLanes(integers, below_lower)));
  found.above_lower = static_cast<int>(hn::GetLane(hn::SumOfLanes(integers, above_lower)));
  found.above_upper = static_cast<int>(hn::GetLane(hn::SumOfLanes(integers, above_upper)));
  found.has_nan = !hn::AllFalse(integers, hn::Lt(nans, hn::Zero(integers)));
}

void bracket_narrow(const host::RawTile& tile, bool real, std::int32_t lower, std::int32_t upper,
                    Bracketed& found) {
  real ? bracket<float>(tile, lower, upper, found) : bracket<std::int32_t>(tile, lower, upper, found);
}

void bracket_wide(const host::RawTile& tile, bool real, std::int64_t lower, std::int64_t upper,
                  Bracketed& found) {
  real ? bracket<double>(tile, lower, upper, found) : bracket<std::int64_t>(tile, lower, upper, found);
}

bool cut_weights(const std::uint64_t* HWY_RESTRICT weights, int exponent, CutWeights& cut) {
  const hn::RebindToSigned<Words> integers;
  const auto base = hn::Set(integers, exponent);
  const auto one = hn::Set(integers, 1);
  auto lost = hn::Zero(words);
  for (std::ptrdiff_t cell = 0, size = cut.size; cell < size; cell += width) {
    const auto bits = hn::LoadU(words, weights + cell);
    const auto biased = hn::Max(hn::BitCast(integers, hn::ShiftRight<52>(bits)), one);
    const auto mantissa = hn::Sub(bits, hn::ShiftLeft<52>(hn::BitCast(words, hn::Sub(biased, one))));
    const auto too_small = hn::BitCast(words, hn::VecFromMask(integers, hn::Lt(biased, base)));
    lost = hn::Or(lost, hn::And(too_small, bits));
    const auto shift = hn::AndNot(too_small, hn::BitCast(words, hn::Sub(biased, base)));
    const auto low_mask = hn::Set(words, (std::uint64_t{1} << CutWeights::low_bits) - 1);
    hn::Store(hn::And(hn::Shl(mantissa, shift), low_mask), words, cut.lows + cell);
    hn::Store(hn::Shr(mantissa, hn::Sub(hn::Set(words, CutWeights::low_bits), shift)), words,
              cut.highs + cell);
  }
  return hn::AllTrue(words, hn::Eq(lost, hn::Zero(words)));
}

CutWeights::Sums sum_weights(const CutWeights& cut, const std::int64_t* ordinals, std::int64_t bound) {
  const hn::RebindToSigned<Words> integers;
  auto low = hn::Zero(words);
  auto high = low;
  for (std::ptrdiff_t cell = 0; cell < cut.size; cell += width) {
    const auto above = hn::Gt(hn::LoadU(integers, ordinals + cell), hn::Set(integers, bound));
    const auto skipped = hn::BitCast(words, hn::VecFromMask(integers, above));
    low = hn::Add(low, hn::AndNot(skipped, hn::Load(words, cut.lows + cell)));
    high = hn::Add(high, hn::AndNot(skipped, hn::Load(words, cut.highs + cell)));
  }
  return {hn::GetLane(hn::SumOfLanes(words, low)), hn::GetLane(hn::SumOfLanes(words, high))};
}

std::uint32_t greatest_half(const std::uint64_t* numbers, int count) {
  std::uint32_t greatest = 0;
  for (int cell = 0; cell < count; ++cell)
    greatest = std::max(greatest, static_cast<std::uint32_t>(numbers[cell] >> 32U));
  return greatest;
}

}  // namespace
}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockfold::detail::simd {

HWY_EXPORT(bracket_narrow);
HWY_EXPORT(bracket_wide);
HWY_EXPORT(cut_weights);
HWY_EXPORT(sum_weights);
HWY_EXPORT(greatest_half);

bool CutWeights::cut(const std::uint64_t* weights, int count, int exponent) {
  size = count;
  return HWY_DYNAMIC_DISPATCH(cut_weights)(weights, exponent, *this);
}

CutWeights::Sums CutWeights::sum_up_to(const std::int64_t* ordinals, std::int64_t bound) const {
  return HWY_DYNAMIC_DISPATCH(sum_weights)(*this, ordinals, bound);
}

std::uint32_t greatest_upper_half(const std::uint64_t* numbers, int count) {
  return HWY_DYNAMIC_DISPATCH(greatest_half)(numbers, count);
}

template <class T>
void BracketKernel<T>::run(const host::RawTile& tile, OrdinalLane<T> lower, OrdinalLane<T> upper,
                           Bracketed& found) {
  if constexpr (sizeof(T) == sizeof(float)) {
    HWY_DYNAMIC_DISPATCH(bracket_narrow)(tile, std::is_floating_point_v<T>, lower, upper, found);
  } else {
    HWY_DYNAMIC_DISPATCH(bracket_wide)(tile, std::is_floating_point_v<T>, lower, upper, found);
  }
}

template struct BracketKernel<float>;
template struct BracketKernel<double>;
template struct BracketKernel<std::int32_t>;
template struct BracketKernel<std::int64_t>;

}  // namespace blockfold::detail::simd
#endif
