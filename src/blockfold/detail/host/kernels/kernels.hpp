#pragma once

#include <bit>

#include <blockfold/detail/host/load/raw_tile.hpp>

// The folds for `float` and `double` that are compiled into the library, once for each instruction set. They
// all compute in `double`.

namespace blockfold::detail::simd {

/// What `summarise` is to compute. It always computes the sum, which is also how it notices a NaN.
inline constexpr unsigned want_magnitudes = 1;
inline constexpr unsigned want_squares = 2;
inline constexpr unsigned want_least = 4;
inline constexpr unsigned want_greatest = 8;
inline constexpr unsigned want_sum = 16;

/// Sums are kept in this many lanes on every instruction set, so that their bits do not depend on it.
inline constexpr int lanes = 8;
inline constexpr int section_packets = 8;
inline constexpr int max_sections = host::max_packets / section_packets;

/// Whether at most one part is wanted beside the sum. Such a loop waits for memory, and has registers to
/// spare.
constexpr bool is_light(unsigned wanted) { return std::popcount(wanted % want_sum) <= 1; }

struct Extreme {
  /// By the library's rules: NaN wins, and -0 is less than +0.
  double value;
  /// Each lane's extreme so far, after each section of the tile. It tells `locate` where to look.
  alignas(64) double trail[max_sections][lanes];
};

/// The sums of a tile's whole packets, lane by lane.
struct alignas(64) LaneTotals {
  double sums[lanes];
  double magnitudes[lanes];
  double squares[lanes];
};

struct Summary {
  LaneTotals totals;
  double sum;
  double magnitudes;
  double squares;
  Extreme least;
  Extreme greatest;
};

struct Deviations {
  double sum;
  double squares;
};

template <class T>
struct Kernels {
  /// One pass for all that is `wanted`. Each part has the same bits whatever else is.
  void (*summarise)(const host::RawTile* tile, unsigned wanted, Summary* summary);

  /// The same for `streams` tiles of one size at once. Each gets the bits that it has alone.
  void (*summarise_streams)(const host::RawTile* tiles, unsigned wanted, Summary* summaries);

  /// The sums of (value - pivot) × scale and of its square.
  Deviations (*deviations)(const host::RawTile& tile, double pivot, double scale);

  /// The first index from `from` on that holds the extreme's value, or the tile's size.
  int (*locate)(const host::RawTile& tile, const Extreme& extreme, int from);

  int vector_bytes;
};

/// The kernels for the best instruction set that this processor has.
template <class T>
const Kernels<T>& kernels();

template <>
const Kernels<float>& kernels();

template <>
const Kernels<double>& kernels();

/// The name of that instruction set.
const char* target();

}  // namespace blockfold::detail::simd
