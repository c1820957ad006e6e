#include <blockfold/engine/simd/kernels.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

// Arrays of vectors need a vector size that is known at compile time, and SSSE3 adds nothing to plain code.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blockfold/engine/simd/kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using host::group_cells;
using host::Tile;

using Doubles = hn::CappedTag<double, lanes>;
using Vector = hn::Vec<Doubles>;
constexpr Doubles doubles;
constexpr std::ptrdiff_t width = hn::MaxLanes(doubles);
constexpr int vectors = lanes / width;
constexpr double infinity = std::numeric_limits<double>::infinity();

HWY_INLINE Vector load(const double* cells) { return hn::LoadU(doubles, cells); }

HWY_INLINE Vector load(const float* cells) {
  return hn::PromoteTo(doubles, hn::LoadU(hn::Rebind<float, Doubles>(), cells));
}

/// Eight running sums.
struct Sums {
  Vector parts[vectors];

  HWY_INLINE Sums() {
    for (Vector& part : parts) part = hn::Zero(doubles);
  }

  HWY_INLINE void add(int part, Vector values) { parts[part] = hn::Add(parts[part], values); }
  HWY_INLINE void add_squares(int part, Vector values) {
    parts[part] = hn::MulAdd(values, values, parts[part]);
  }

  HWY_INLINE void add(const Sums& other) {
    for (int part = 0; part < vectors; ++part) add(part, other.parts[part]);
  }

  HWY_INLINE double total() const {
    alignas(64) double lane[lanes];
    for (int part = 0; part < vectors; ++part) hn::Store(parts[part], doubles, lane + part * width);
    return ((lane[0] + lane[4]) + (lane[2] + lane[6])) + ((lane[1] + lane[5]) + (lane[3] + lane[7]));
  }
};

/// One bit for each value of a group that is NaN if `Nan`, and that otherwise has the bits of `sought`.
template <bool Nan, class T>
HWY_INLINE unsigned matches(const T* cells, Vector sought) {
  const hn::RebindToSigned<Doubles> integers;
  unsigned found = 0;
  for (int part = 0; part < group_cells / width; ++part) {
    const Vector values = load(cells + part * width);
    const auto same =
        Nan ? hn::Not(hn::Eq(values, values))
            : hn::RebindMask(doubles, hn::Eq(hn::BitCast(integers, values), hn::BitCast(integers, sought)));
    std::uint8_t bits[8];
    hn::StoreMaskBits(doubles, same, bits);
    found |= static_cast<unsigned>(bits[0]) << (part * width);
  }
  return found;
}

template <bool Nan, class T>
int find(const Tile<T>& tile, double value, int from) {
  const int groups = tile.size / group_cells;
  const Vector sought = hn::Set(doubles, value);
  unsigned allowed = ~0U << (from % group_cells);
  for (int group = from / group_cells; group < groups; ++group, allowed = ~0U) {
    const unsigned found = matches<Nan>(tile.group(group), sought) & allowed;
    if (found != 0) return group * group_cells + std::countr_zero(found);
  }
  for (int index = std::max(from, groups * group_cells); index < tile.size; ++index) {
    const double cell = tile[index];
    if (Nan ? std::isnan(cell) : std::bit_cast<std::uint64_t>(cell) == std::bit_cast<std::uint64_t>(value))
      return index;
  }
  return tile.size;
}

/// The hardware's minimum and maximum drop a NaN and ignore the sign of zero. This mends the rare result that
/// either can have changed.
template <class T>
double settle(const Tile<T>& tile, double extreme, double winning_zero, bool has_nan) {
  if (has_nan) return std::numeric_limits<double>::quiet_NaN();
  if (extreme != 0 || std::signbit(extreme) == std::signbit(winning_zero)) return extreme;
  return find<false>(tile, winning_zero, 0) < tile.size ? winning_zero : extreme;
}

template <class T, unsigned Wanted>
void summarise_wanted(const Tile<T>& source, Summary& summary) {
  constexpr bool with_magnitudes = (Wanted & want_magnitudes) != 0;
  constexpr bool with_squares = (Wanted & want_squares) != 0;
  constexpr bool with_least = (Wanted & want_least) != 0;
  constexpr bool with_greatest = (Wanted & want_greatest) != 0;

  const Tile<T> tile = source;  // A copy, which stores to the summary cannot alias.
  const int groups = tile.size / group_cells;
  Sums all_sums;
  Sums all_magnitudes;
  Sums all_squares;
  Vector least = hn::Set(doubles, infinity);
  Vector greatest = hn::Set(doubles, -infinity);

  // Each section starts new sums, which keeps the chains of roundings as short as in pairwise summation.
  for (int section = 0; section * section_groups < groups; ++section) {
    Sums sums;
    Sums magnitudes;
    Sums front_squares;
    Sums back_squares;
    const int end = std::min(groups, (section + 1) * section_groups);
    for (int group = section * section_groups; group < end; ++group) {
      tile.prefetch(group);
      const T* const cells = tile.group(group);
      Vector low = hn::Undefined(doubles);
      Vector high = hn::Undefined(doubles);
      for (int part = 0; part < vectors; ++part) {
        const Vector front = load(cells + part * width);
        const Vector back = load(cells + part * width + lanes);
        sums.add(part, hn::Add(front, back));
        if constexpr (with_magnitudes) magnitudes.add(part, hn::Add(hn::Abs(front), hn::Abs(back)));
        if constexpr (with_squares) front_squares.add_squares(part, front);
        if constexpr (with_squares) back_squares.add_squares(part, back);
        low = part == 0 ? hn::Min(front, back) : hn::Min(low, hn::Min(front, back));
        high = part == 0 ? hn::Max(front, back) : hn::Max(high, hn::Max(front, back));
      }
      if constexpr (with_least) least = hn::Min(least, low);
      if constexpr (with_greatest) greatest = hn::Max(greatest, high);
    }
    all_sums.add(sums);
    if constexpr (with_magnitudes) all_magnitudes.add(magnitudes);
    if constexpr (with_squares) {
      front_squares.add(back_squares);
      all_squares.add(front_squares);
    }
    if constexpr (with_least) hn::Store(least, doubles, summary.least.trail[section]);
    if constexpr (with_greatest) hn::Store(greatest, doubles, summary.greatest.trail[section]);
  }

  double sum = all_sums.total();
  double magnitudes = all_magnitudes.total();
  double squares = all_squares.total();
  double low = hn::GetLane(hn::MinOfLanes(doubles, least));
  double high = hn::GetLane(hn::MaxOfLanes(doubles, greatest));
  for (int index = groups * group_cells; index < tile.size; ++index) {
    const double value = tile[index];
    sum += value;
    magnitudes += std::fabs(value);
    squares += value * value;
    low = std::min(low, value);
    high = std::max(high, value);
  }

  summary.sum = sum;
  if constexpr (with_magnitudes) summary.magnitudes = magnitudes;
  if constexpr (with_squares) summary.squares = squares;
  if constexpr (with_least || with_greatest) {
    // Infinities of both signs also make the sum NaN.
    const bool has_nan = std::isnan(sum) && find<true>(source, sum, 0) < tile.size;
    if constexpr (with_least) summary.least.value = settle(source, low, -0.0, has_nan);
    if constexpr (with_greatest) summary.greatest.value = settle(source, high, 0.0, has_nan);
  }
}

template <class T, unsigned... Wanted>
constexpr auto summarisers(std::integer_sequence<unsigned, Wanted...> /*all*/) {
  return std::array{&summarise_wanted<T, Wanted>...};
}

template <class T>
void summarise(const host::RawTile& tile, unsigned wanted, Summary& summary) {
  static constexpr auto by_wanted = summarisers<T>(std::make_integer_sequence<unsigned, want_sum>());
  by_wanted[wanted % want_sum](Tile<T>{tile}, summary);
}

template <class T>
Deviations deviations(const host::RawTile& raw, double pivot, double scale) {
  const Tile<T> tile{raw};
  const int groups = tile.size / group_cells;
  const Vector pivots = hn::Set(doubles, pivot);
  const Vector scales = hn::Set(doubles, scale);
  Sums sums;
  Sums front_squares;
  Sums back_squares;
  for (int group = 0; group < groups; ++group) {
    tile.prefetch(group);
    for (int part = 0; part < vectors; ++part) {
      const Vector front = hn::Mul(hn::Sub(load(tile.group(group) + part * width), pivots), scales);
      const Vector back = hn::Mul(hn::Sub(load(tile.group(group) + part * width + lanes), pivots), scales);
      sums.add(part, hn::Add(front, back));
      front_squares.add_squares(part, front);
      back_squares.add_squares(part, back);
    }
  }
  front_squares.add(back_squares);
  Deviations result{sums.total(), front_squares.total()};
  for (int index = groups * group_cells; index < tile.size; ++index) {
    const double deviation = (tile[index] - pivot) * scale;
    result.sum += deviation;
    result.squares += deviation * deviation;
  }
  return result;
}

template <class T>
int locate(const host::RawTile& raw, const Extreme& extreme, int from) {
  const Tile<T> tile{raw};
  if (std::isnan(extreme.value)) return find<true>(tile, extreme.value, from);
  const int groups = tile.size / group_cells;
  const Vector sought = hn::Set(doubles, extreme.value);
  int section = 0;
  while (section * section_groups < groups &&
         hn::AllFalse(doubles, hn::Eq(hn::Load(doubles, extreme.trail[section]), sought))) {
    ++section;
  }
  return find<false>(tile, extreme.value,
                     std::max(from, std::min(section * section_groups, groups) * group_cells));
}

template <class T>
constexpr Kernels<T> table{&summarise<T>, &deviations<T>, &locate<T>};

const Kernels<float>* float_kernels() { return &table<float>; }
const Kernels<double>* double_kernels() { return &table<double>; }
const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockfold::detail::simd {

HWY_EXPORT(float_kernels);
HWY_EXPORT(double_kernels);
HWY_EXPORT(target_name);

template <>
const Kernels<float>& kernels() {
  return *HWY_DYNAMIC_DISPATCH(float_kernels)();
}

template <>
const Kernels<double>& kernels() {
  return *HWY_DYNAMIC_DISPATCH(double_kernels)();
}

const char* target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace blockfold::detail::simd
#endif
