#include <blockfold/detail/host/kernels/kernels.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include <blockfold/detail/host/kernels/targets.hpp>
#include <blockfold/detail/support/compiler_hints.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blockfold/detail/host/kernels/kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <blockfold/detail/host/kernels/vectors.hpp>

// This marks large functions with many callers. A debug build does not inline them, because a sanitizer's
// checks in every copy would be slow to compile.
#if HWY_IS_DEBUG_BUILD
#define BLOCKFOLD_INLINE_IN_RELEASE __attribute__((noinline))
#else
#define BLOCKFOLD_INLINE_IN_RELEASE __attribute__((always_inline))
#endif

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {
namespace {

using host::packet_cells;
using host::TypedTile;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Eight running sums.
struct Sums {
  Vector parts[vectors];

  HWY_INLINE Sums() { clear(); }

  HWY_INLINE void clear() {
    for (Vector& part : parts) part = hn::Zero(doubles);
  }

  HWY_INLINE void add(int part, Vector values) { parts[part] = hn::Add(parts[part], values); }
  HWY_INLINE void add_squares(int part, Vector values) {
    parts[part] = hn::MulAdd(values, values, parts[part]);
  }

  HWY_INLINE void add(const Sums& other) {
    for (int part = 0; part < vectors; ++part) add(part, other.parts[part]);
  }

  /// Moves the sums to totals in memory, which leaves the registers to the inner loop.
  HWY_INLINE void flush(bool first, double* totals) {
    for (int part = 0; !first && part < vectors; ++part) add(part, hn::Load(doubles, totals + part * width));
    store(totals);
    clear();
  }

  HWY_INLINE void store(double* totals) const {
    for (int part = 0; part < vectors; ++part) hn::Store(parts[part], doubles, totals + part * width);
  }
};

/// Adds the upper half of the lanes to the lower, until one is left.
HWY_INLINE double total(const double* lane) {
#if HWY_TARGET == HWY_SCALAR
  return ((lane[0] + lane[4]) + (lane[2] + lane[6])) + ((lane[1] + lane[5]) + (lane[3] + lane[7]));
#else
  const hn::FixedTag<double, 2> pair;
  const auto two = [&](int first) HWY_ATTR { return hn::Load(pair, lane + first); };
  const auto halves = hn::Add(hn::Add(two(0), two(4)), hn::Add(two(2), two(6)));
  return hn::GetLane(halves) + hn::ExtractLane(halves, 1);
#endif
}

HWY_INLINE double total(const Sums& sums) {
  alignas(64) double lane[lanes];
  sums.store(lane);
  return total(lane);
}

/// One bit for each value of a packet that is NaN if `Nan`, and that otherwise has the bits of `sought`.
template <bool Nan, class T>
HWY_INLINE unsigned matches(const T* cells, Vector sought) {
  const hn::RebindToSigned<Doubles> integers;
  unsigned found = 0;
  for (int part = 0; part < packet_cells / width; ++part) {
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
int find(const TypedTile<T>& tile, double value, int from) {
  const int packets = tile.size / packet_cells;
  const Vector sought = hn::Set(doubles, value);
  unsigned allowed = ~0U << (from % packet_cells);
  for (int packet = from / packet_cells; packet < packets; ++packet, allowed = ~0U) {
    const unsigned found = matches<Nan>(tile.packet(packet), sought) & allowed;
    if (found != 0) return packet * packet_cells + std::countr_zero(found);
  }
  for (int index = std::max(from, packets * packet_cells); index < tile.size; ++index) {
    const double cell = tile[index];
    if (Nan ? std::isnan(cell) : std::bit_cast<std::uint64_t>(cell) == std::bit_cast<std::uint64_t>(value))
      return index;
  }
  return tile.size;
}

/// The hardware's minimum and maximum drop a NaN and ignore the sign of zero. This mends the rare result that
/// either can have changed.
template <class T>
double settle(const TypedTile<T>& tile, double extreme, double winning_zero, bool has_nan) {
  if (has_nan) return std::numeric_limits<double>::quiet_NaN();
  if (extreme != 0 || std::signbit(extreme) == std::signbit(winning_zero)) return extreme;
  return find<false>(tile, winning_zero, 0) < tile.size ? winning_zero : extreme;
}

/// A trail's lanes repeat if the vectors are narrower.
HWY_INLINE void record(Vector extremes, double* trail) {
  for (std::ptrdiff_t lane = 0; lane < lanes; lane += width) hn::Store(extremes, doubles, trail + lane);
}

template <bool Least>
HWY_INLINE double best_of(const double* trail) {
  const auto best = [](double a, double b) { return Least ? std::min(a, b) : std::max(a, b); };
  const auto of_four = [&](const double* lane) {
    return best(best(lane[0], lane[1]), best(lane[2], lane[3]));
  };
  return best(of_four(trail), of_four(trail + 4));
}

HWY_INLINE bool in_trail(const double* trail, double value) {
  bool found = false;
  for (std::ptrdiff_t lane = 0; lane < lanes; lane += width)
    found |= !hn::AllFalse(doubles, hn::Eq(hn::Load(doubles, trail + lane), hn::Set(doubles, value)));
  return found;
}

template <class T>
BLOCKFOLD_INLINE_IN_RELEASE inline void conclude_tile(const TypedTile<T>& tile, unsigned wanted,
                                                      Summary& summary) {
  const int packets = tile.size / packet_cells;
  const int last = (packets - 1) / section_packets;
  double sum = total(summary.totals.sums);
  double magnitudes = (wanted & want_magnitudes) != 0 ? total(summary.totals.magnitudes) : 0;
  double squares = (wanted & want_squares) != 0 ? total(summary.totals.squares) : 0;
  double low = infinity;
  double high = -infinity;
  if (packets > 0 && (wanted & want_least) != 0) {
    low = best_of<true>(summary.least.trail[last]);
  }
  if (packets > 0 && (wanted & want_greatest) != 0) {
    high = best_of<false>(summary.greatest.trail[last]);
  }
  for (int index = packets * packet_cells; index < tile.size; ++index) {
    const double value = tile[index];
    sum += value;
    magnitudes += std::fabs(value);
    squares += value * value;
    low = std::min(low, value);
    high = std::max(high, value);
  }

  summary.sum = sum;
  summary.magnitudes = magnitudes;
  summary.squares = squares;
  if ((wanted & (want_least | want_greatest)) == 0) return;
  // Infinities of both signs also make the sum NaN.
  const bool has_nan = std::isnan(sum) && find<true>(tile, sum, 0) < tile.size;
  if ((wanted & want_least) != 0) summary.least.value = settle(tile, low, -0.0, has_nan);
  if ((wanted & want_greatest) != 0) summary.greatest.value = settle(tile, high, 0.0, has_nan);
}

/// One tile's summary in the making. Each section starts new sums, which keeps the chains of roundings as
/// short as in pairwise summation.
template <class T, unsigned Wanted>
class Summariser {
  static constexpr bool with_magnitudes = (Wanted & want_magnitudes) != 0;
  static constexpr bool with_squares = (Wanted & want_squares) != 0;
  static constexpr bool with_least = (Wanted & want_least) != 0;
  static constexpr bool with_greatest = (Wanted & want_greatest) != 0;

 public:
  HWY_INLINE Summariser() : least_(hn::Set(doubles, infinity)), greatest_(hn::Set(doubles, -infinity)) {}

  HWY_INLINE void add_packet(const T* cells) {
    // What can be is first combined within the packet, because AVX2 has too few registers for more totals.
    Vector sizes = hn::Zero(doubles);
    Vector low = hn::Zero(doubles);
    Vector high = hn::Zero(doubles);
    for (int part = 0; part < vectors; ++part) {
      const Vector front = load_once(cells + part * width);
      const Vector back = load_once(cells + part * width + lanes);
      sums_.add(part, hn::Add(front, back));
      if constexpr (with_squares) squares_.add_squares(part, front);
      if constexpr (with_squares) squares_.add_squares(part, back);
      const Vector size = hn::Add(hn::Abs(front), hn::Abs(back));
      sizes = part == 0 ? size : hn::Add(sizes, size);
      low = part == 0 ? hn::Min(front, back) : hn::Min(low, hn::Min(front, back));
      high = part == 0 ? hn::Max(front, back) : hn::Max(high, hn::Max(front, back));
    }
    if constexpr (with_magnitudes) magnitudes_.add(0, sizes);
    if constexpr (with_least) least_ = hn::Min(least_, low);
    if constexpr (with_greatest) greatest_ = hn::Max(greatest_, high);
  }

  HWY_INLINE void end_section(int section, Summary& summary) {
    LaneTotals& totals = summary.totals;
    sums_.flush(section == 0, totals.sums);
    if constexpr (with_magnitudes) magnitudes_.flush(section == 0, totals.magnitudes);
    if constexpr (with_squares) squares_.flush(section == 0, totals.squares);
    if constexpr (with_least) record(least_, summary.least.trail[section]);
    if constexpr (with_greatest) record(greatest_, summary.greatest.trail[section]);
  }

 private:
  Sums sums_;
  Sums squares_;
  Sums magnitudes_;
  Vector least_;
  Vector greatest_;
};

/// Summarises tiles of equal size, taking a packet from each in turn.
template <class T, unsigned Wanted, std::size_t... Stream>
void summarise_streams(const host::RawTile* raw, Summary* summaries) {
  const TypedTile<T> tiles[] = {typed<T>(raw[Stream])...};
  Summariser<T, Wanted> summarisers[sizeof...(Stream)];
  const int packets = tiles[0].size / packet_cells;
  const auto add_packets = [&](int first, int count, bool fetch) HWY_ATTR BLOCKFOLD_INLINE_IN_RELEASE {
    for (int packet = first; packet < first + count; ++packet) {
      if (fetch) (tiles[Stream].prefetch(packet), ...);
      (summarisers[Stream].add_packet(tiles[Stream].packet(packet)), ...);
    }
  };
  for (int section = 0; section * section_packets < packets; ++section) {
    const int first = section * section_packets;
    if (sizeof...(Stream) == 1 && !tiles[0].prefetches() && packets - first >= section_packets) {
      // A constant count lets the loop unroll. In cache, no wait for memory hides the cost of counting.
      add_packets(first, section_packets, false);
    } else {
      add_packets(first, std::min(section_packets, packets - first), true);
    }
    (summarisers[Stream].end_section(section, summaries[Stream]), ...);
  }
  if (packets == 0) ((summaries[Stream].totals = {}), ...);
  for (std::size_t stream = 0; stream < sizeof...(Stream); ++stream)
    conclude_tile(typed<T>(raw[stream]), Wanted, summaries[stream]);
}

template <class T, std::size_t... Stream, unsigned... Wanted>
constexpr auto variants(std::index_sequence<Stream...> /*streams*/,
                        std::integer_sequence<unsigned, Wanted...> /*all*/) {
  // Streams wait for memory, so to save compile time every heavy one computes the whole summary.
  return std::array{
      &summarise_streams<T, (sizeof...(Stream) == 1 || is_light(Wanted) ? Wanted : want_sum - 1),
                         Stream...>...};
}

template <class T, std::size_t Streams>
void summarise(const host::RawTile* tiles, unsigned wanted, Summary* summaries) {
  static constexpr auto by_wanted =
      variants<T>(std::make_index_sequence<Streams>(), std::make_integer_sequence<unsigned, want_sum>());
  by_wanted[wanted % want_sum](tiles, summaries);
}

template <class T>
Deviations deviations(const host::RawTile& raw, double pivot, double scale) {
  const auto tile = typed<T>(raw);
  const int packets = tile.size / packet_cells;
  const Vector pivots = hn::Set(doubles, pivot);
  const Vector scales = hn::Set(doubles, scale);
  Sums sums;
  Sums front_squares;
  Sums back_squares;
  for (int packet = 0; packet < packets; ++packet) {
    tile.prefetch(packet);
    for (int part = 0; part < vectors; ++part) {
      const Vector front = hn::Mul(hn::Sub(load(tile.packet(packet) + part * width), pivots), scales);
      const Vector back = hn::Mul(hn::Sub(load(tile.packet(packet) + part * width + lanes), pivots), scales);
      sums.add(part, hn::Add(front, back));
      front_squares.add_squares(part, front);
      back_squares.add_squares(part, back);
    }
  }
  front_squares.add(back_squares);
  Deviations result{total(sums), total(front_squares)};
  for (int index = packets * packet_cells; index < tile.size; ++index) {
    const double deviation = (tile[index] - pivot) * scale;
    result.sum += deviation;
    result.squares += deviation * deviation;
  }
  return result;
}

template <class T>
int locate(const host::RawTile& raw, const Extreme& extreme, int from) {
  const auto tile = typed<T>(raw);
  if (std::isnan(extreme.value)) return find<true>(tile, extreme.value, from);
  const int packets = tile.size / packet_cells;
  int section = 0;
  while (section * section_packets < packets && !in_trail(extreme.trail[section], extreme.value)) ++section;
  return find<false>(tile, extreme.value,
                     std::max(from, std::min(section * section_packets, packets) * packet_cells));
}

template <class T>
constexpr Kernels<T> table{&summarise<T, 1>, &summarise<T, host::streams>, &deviations<T>, &locate<T>,
                           width * sizeof(double)};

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
