#include <blockfold/detail/host/kernels/bin_kernels.hpp>

#include <cstddef>
#include <cstdint>

#include <blockfold/detail/host/kernels/targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blockfold/detail/host/kernels/bin_kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <blockfold/detail/host/kernels/vectors.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {
namespace {

using host::packet_cells;

template <class T>
bool find_bins(const host::RawTile& raw, const BinGrid& grid, int* HWY_RESTRICT bins) {
  const host::TypedTile<T> tile{raw};
  const hn::Rebind<std::int32_t, Doubles> integers;
  const auto all = [](double value) HWY_ATTR { return hn::Set(doubles, value); };
  const Vector lower = all(grid.lower);
  const Vector upper = all(grid.upper);
  const Vector scale = all(grid.scale);
  const Vector above = all(grid.above);
  const Vector below = all(grid.below);
  const Vector first = all(0.5);
  const Vector last = all(grid.bins - 0.5);
  const Vector under = all(grid.bins);
  const Vector over = all(grid.bins + 1);
  const Vector doubtful = all(-1);
  const bool half_open = grid.half_open;
  Vector least = first;
  for (int packet = 0; packet < tile.size / packet_cells; ++packet, bins += packet_cells) {
    const T* const cells = tile.packet(packet);
    for (std::ptrdiff_t part = 0; part < packet_cells; part += width) {
      const Vector keys = load(cells + part);
      // The outer edges are compared directly, so keys near them need not be in doubt.
      const Vector place = hn::Min(hn::Max(hn::Mul(hn::Sub(keys, lower), scale), first), last);
      const Vector whole = hn::Floor(place);
      const Vector fraction = hn::Sub(place, whole);
      const auto sure =
          hn::And(hn::And(hn::Gt(fraction, above), hn::Lt(fraction, below)), hn::Eq(keys, keys));
      const auto beyond = half_open ? hn::Ge(keys, upper) : hn::Gt(keys, upper);
      Vector bin = hn::IfThenElse(hn::Lt(keys, lower), under, hn::IfThenElse(beyond, over, whole));
      bin = hn::IfThenElse(sure, bin, doubtful);
      least = hn::Min(least, bin);
      hn::StoreU(hn::DemoteTo(integers, bin), integers, bins + part);
    }
  }
  return !hn::AllFalse(doubles, hn::Eq(least, doubtful));
}

bool find_float_bins(const host::RawTile& keys, const BinGrid& grid, int* bins) {
  return find_bins<float>(keys, grid, bins);
}

bool find_double_bins(const host::RawTile& keys, const BinGrid& grid, int* bins) {
  return find_bins<double>(keys, grid, bins);
}

}  // namespace
}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockfold::detail::simd {

HWY_EXPORT(find_float_bins);
HWY_EXPORT(find_double_bins);

template <class T>
bool BinKernel<T>::find(const host::RawTile& keys, const BinGrid& grid, int* bins) {
  if constexpr (sizeof(T) == sizeof(float)) {
    return HWY_DYNAMIC_DISPATCH(find_float_bins)(keys, grid, bins);
  } else {
    return HWY_DYNAMIC_DISPATCH(find_double_bins)(keys, grid, bins);
  }
}

template struct BinKernel<float>;
template struct BinKernel<double>;

}  // namespace blockfold::detail::simd
#endif
