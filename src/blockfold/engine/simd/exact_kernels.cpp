#include <blockfold/engine/simd/exact_kernels.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <blockfold/engine/simd/targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blockfold/engine/simd/exact_kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <blockfold/engine/simd/peeling.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {
namespace {

using host::group_cells;
using host::TypedTile;

/// What one pass over a tile's whole groups finds. The sums mean nothing unless the window held the values.
struct Peeled : RoundSums {
  /// Every value is a multiple of 2^`bottom`, and below 2^`top`.
  int top;
  int bottom;
  bool all_zero;
  /// Whether there may be a value that is neither normal nor zero.
  bool irregular;

  template <class T>
  void set_range(std::uint64_t largest, std::uint64_t smallest) {
    const auto highest = static_cast<int>(largest >> 53U);
    const auto lowest = static_cast<int>(smallest >> 53U);
    top = highest - 1022;
    bottom = lowest - 1022 - std::numeric_limits<T>::digits;
    all_zero = lowest > highest;
    irregular = lowest == 0 || highest == 0x7ff;
  }

  bool within(const Window& window) const {
    return !irregular && top <= window.top &&
           bottom >= window.top - window.rounds * round_bits - remainder_bits;
  }

  /// The cheapest window that holds the values, with what it has to spare shared between its ends.
  Window window() const {
    const int rounds = rounds_for(top, bottom);
    const int span = rounds * round_bits + remainder_bits;
    // Nothing may overflow or be subnormal, since the caller may be flushing subnormals to zero.
    const Window chosen{std::clamp(top + (span - (top - bottom)) / 3, std::min(span - 1022, 1020), 1020),
                        rounds};
    return rounds <= most_rounds && within(chosen) ? chosen : Window{};
  }
};

template <int Rounds, class T>
void peel(const TypedTile<T>& tile, int top, Peeled& found) {
  Peeler<Rounds> peeler(top);
  ExponentRange range;

  const int groups = tile.size / group_cells;
  for (int group = 0; group < groups; ++group) {
    tile.prefetch(group);
    for (int part = 0; part < group_cells / width; ++part) {
      const Vector values = load_once(tile.group(group) + part * width);
      range.add(values);
      peeler.add(values, part);
    }
  }
  peeler.store(found);
  found.set_range<T>(range.largest(), range.smallest());
}

template <class T>
void peel(const TypedTile<T>& tile, const Window& window, Peeled& found) {
  constexpr void (*by_rounds[])(const TypedTile<T>&, int, Peeled&) = {peel<0, T>, peel<1, T>, peel<2, T>,
                                                                      peel<3, T>};
  by_rounds[window.rounds](tile, window.top, found);
}

template <class T>
void add_tile(const TypedTile<T>& tile, Window& guess, ExponentTable& table,
              const ExactSink& sink) {
  const int whole = tile.size / group_cells * group_cells;
  for (int index = whole; index < tile.size; ++index) sink.add_value(sink.total, tile[index]);

  Peeled found;
  peel(tile, guess, found);
  if (found.all_zero) return;
  const Window best = found.window();
  if (guess.rounds > 0 && found.within(guess)) {
    found.deliver(whole, guess, sink);
  } else if (best.rounds > 0) {
    peel(tile, best, found);
    found.deliver(whole, best, sink);
  } else {
    table.add(tile, sink);
    for (int index = 0; found.irregular && index < whole; ++index) {
      const double value = tile[index];
      if (!std::isnormal(value) && value != 0) sink.add_value(sink.total, value);
    }
  }
  guess = best;
}

void add_floats(const host::RawTile& tile, Window& guess, ExponentTable& table,
                const ExactSink& sink) {
  add_tile(typed<float>(tile), guess, table, sink);
}

void add_doubles(const host::RawTile& tile, Window& guess, ExponentTable& table,
                 const ExactSink& sink) {
  add_tile(typed<double>(tile), guess, table, sink);
}

}  // namespace
}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockfold::detail::simd {

HWY_EXPORT(add_floats);
HWY_EXPORT(add_doubles);

template <class T>
void ExactKernel<T>::add(const host::RawTile& tile, Window& window,
                         ExponentTable& table, const ExactSink& total) {
  if constexpr (sizeof(T) == sizeof(float)) {
    HWY_DYNAMIC_DISPATCH(add_floats)(tile, window, table, total);
  } else {
    HWY_DYNAMIC_DISPATCH(add_doubles)(tile, window, table, total);
  }
}

template struct ExactKernel<float>;
template struct ExactKernel<double>;

}  // namespace blockfold::detail::simd
#endif
