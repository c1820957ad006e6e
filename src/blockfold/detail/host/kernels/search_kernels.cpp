#include <blockfold/detail/host/kernels/search_kernels.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include <blockfold/detail/host/kernels/targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blockfold/detail/host/kernels/search_kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <blockfold/detail/host/kernels/vectors.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {
namespace {

using host::packet_cells;

template <bool Least>
HWY_INLINE auto falls_short(Vector values, Vector bound) {
  return Least ? hn::Gt(values, bound) : hn::Lt(values, bound);
}

template <bool Least, int Count, class T>
HWY_INLINE bool all_fall_short(const T* cells, Vector bound) {
  auto all = falls_short<Least>(load(cells), bound);
  for (std::ptrdiff_t at = width; at < Count; at += width)
    all = hn::And(all, falls_short<Least>(load(cells + at), bound));
  return hn::AllTrue(doubles, all);
}

template <bool Least, class T>
int skip(const Search& search, double value, int from) {
  const auto tile = typed<T>(*search.tile);
  const int packets = tile.size / packet_cells;
  const Vector bound = hn::Set(doubles, value);
  int packet = from / packet_cells;
  // The trail does not record a NaN.
  if (from == 0 && !std::isnan(search.extreme->value)) {
    while (packet < packets &&
           all_fall_short<Least, lanes>(search.extreme->trail[packet / section_packets], bound))
      packet += section_packets;
  }
  for (unsigned allowed = ~0U << (from % packet_cells); packet < packets; ++packet, allowed = ~0U) {
    const T* const cells = tile.packet(packet);
    if (all_fall_short<Least, packet_cells>(cells, bound)) continue;
    unsigned found = 0;
    for (std::ptrdiff_t at = 0; at < packet_cells; at += width) {
      std::uint8_t bits[8];
      hn::StoreMaskBits(doubles, hn::Not(falls_short<Least>(load(cells + at), bound)), bits);
      found |= static_cast<unsigned>(bits[0]) << at;
    }
    if ((found & allowed) != 0) return packet * packet_cells + std::countr_zero(found & allowed);
  }
  return std::max(from, packets * packet_cells);
}

int skip_floats(const Search& search, double bound, int from) {
  return search.least ? skip<true, float>(search, bound, from) : skip<false, float>(search, bound, from);
}

int skip_doubles(const Search& search, double bound, int from) {
  return search.least ? skip<true, double>(search, bound, from) : skip<false, double>(search, bound, from);
}

}  // namespace
}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockfold::detail::simd {

HWY_EXPORT(skip_floats);
HWY_EXPORT(skip_doubles);

template <>
int skip_to_bound<float>(const Search& search, double bound, int from) {
  return HWY_DYNAMIC_DISPATCH(skip_floats)(search, bound, from);
}

template <>
int skip_to_bound<double>(const Search& search, double bound, int from) {
  return HWY_DYNAMIC_DISPATCH(skip_doubles)(search, bound, from);
}

}  // namespace blockfold::detail::simd
#endif
