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

  const int packets = tile.size / packet_cells;
  constexpr int word_packets = 64 / packet_cells;
  std::fill_n(found.inside, host::max_packets / word_packets, 0);
  for (int packet = 0; packet < packets; ++packet) {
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
    found.inside[packet / word_packets] |= inside << (packet % word_packets * packet_cells);
  }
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

}  // namespace
}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockfold::detail::simd {

HWY_EXPORT(bracket_narrow);
HWY_EXPORT(bracket_wide);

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
