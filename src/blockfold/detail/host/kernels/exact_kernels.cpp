#include <blockfold/detail/host/kernels/exact_kernels.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include <blockfold/detail/host/kernels/targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blockfold/detail/host/kernels/exact_kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <blockfold/detail/host/kernels/peeling.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {
namespace {

using host::packet_cells;
using host::TypedTile;

/// What one pass over a tile's whole packets finds. The sums mean nothing unless the window held the values.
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

  bool within(const ExponentWindow& window) const {
    return !irregular && top <= window.top &&
           bottom >= window.top - window.rounds * round_bits - remainder_bits;
  }

  /// The cheapest window that holds the values, with what it has to spare shared between its ends.
  ExponentWindow window() const {
    const int rounds = rounds_for(top, bottom);
    const int span = rounds * round_bits + remainder_bits;
    // Nothing may overflow or be subnormal, since the caller may be flushing subnormals to zero.
    const ExponentWindow chosen{
        std::clamp(top + (span - (top - bottom)) / 3, std::min(span - 1022, 1020), 1020), rounds};
    return rounds <= most_rounds && within(chosen) ? chosen : ExponentWindow{};
  }
};

/// The values of a tile's whole packets.
template <class T>
struct Values {
  using Type = T;

  TypedTile<T> tile;

  HWY_INLINE int packets() const { return tile.size / packet_cells; }
  HWY_INLINE void prefetch(int packet) const { tile.prefetch(packet); }

  HWY_INLINE Vector load(int packet, int part, ExponentRange& range) const {
    const Vector values = load_once(tile.packet(packet) + part * width);
    range.add(values);
    return values;
  }
};

/// The products of values, or of their magnitudes, and weights. One that is zero although its value is not
/// may have underflowed, and counts as irregular.
template <bool Magnitudes>
struct Products {
  using Type = double;

  const double* values;
  const double* weights;
  int size;

  HWY_INLINE int packets() const { return size / packet_cells; }
  HWY_INLINE void prefetch(int /*packet*/) const {}

  HWY_INLINE Vector load(int packet, int part, ExponentRange& range) const {
    const std::ptrdiff_t at = packet * packet_cells + part * width;
    const Vector x = load_once(values + at);
    const Vector products = hn::Mul(Magnitudes ? hn::Abs(x) : x, hn::LoadU(doubles, weights + at));
    range.add(products, hn::Eq(x, hn::Zero(doubles)));
    return products;
  }
};

/// The same for values that are products themselves.
struct TripleProducts : Products<false> {
  const double* right;

  HWY_INLINE Vector load(int packet, int part, ExponentRange& range) const {
    const std::ptrdiff_t at = packet * packet_cells + part * width;
    const Vector x = hn::Mul(hn::LoadU(doubles, values + at), hn::LoadU(doubles, right + at));
    const Vector products = hn::Mul(x, hn::LoadU(doubles, weights + at));
    range.add(products, hn::Eq(x, hn::Zero(doubles)));
    return products;
  }
};

template <int Rounds, class Source>
void peel(const Source& source, int top, Peeled& found) {
  Peeler<Rounds> peeler(top);
  ExponentRange range;
  for (int packet = 0; packet < source.packets(); ++packet) {
    source.prefetch(packet);
    for (int part = 0; part < packet_cells / width; ++part)
      peeler.add(source.load(packet, part, range), part);
  }
  peeler.store(found);
  found.set_range<typename Source::Type>(range.largest(), range.smallest());
}

/// Adds the source's terms, unless no window holds them. Either way `found` has their range.
template <class Source>
bool add_in_rounds(const Source& source, ExponentWindow& guess, Peeled& found, const ExactSink& sink) {
  constexpr void (*by_rounds[])(const Source&, int, Peeled&) = {peel<0, Source>, peel<1, Source>,
                                                                peel<2, Source>, peel<3, Source>};
  by_rounds[guess.rounds](source, guess.top, found);
  if (found.all_zero) return true;
  ExponentWindow used = std::exchange(guess, found.window());
  if (used.rounds == 0 || !found.within(used)) {
    used = guess;
    if (used.rounds == 0) return false;
    by_rounds[used.rounds](source, used.top, found);
  }
  found.deliver(source.packets() * packet_cells, used, sink);
  return true;
}

template <class T>
void add_tile(const TypedTile<T>& tile, ExponentWindow& guess, ExponentTable& table, const ExactSink& sink) {
  const int whole = tile.size / packet_cells * packet_cells;
  for (int index = whole; index < tile.size; ++index) sink.add_value(sink.total, tile[index]);
  Peeled found;
  if (add_in_rounds(Values<T>{tile}, guess, found, sink)) return;
  table.add(tile, sink);
  for (int index = 0; found.irregular && index < whole; ++index) {
    const double value = tile[index];
    if (!std::isnormal(value) && value != 0) sink.add_value(sink.total, value);
  }
}

bool add_any_products(const double* values, const double* weights, int size, bool magnitudes,
                      ExponentWindow& guess, const ExactSink& sink) {
  Peeled found;
  return magnitudes ? add_in_rounds(Products<true>{values, weights, size}, guess, found, sink)
                    : add_in_rounds(Products<false>{values, weights, size}, guess, found, sink);
}

bool add_triple_products(const double* left, const double* right, const double* weights, int size,
                         ExponentWindow& guess, const ExactSink& sink) {
  Peeled found;
  return add_in_rounds(TripleProducts{{left, weights, size}, right}, guess, found, sink);
}

void add_floats(const host::RawTile& tile, ExponentWindow& guess, ExponentTable& table,
                const ExactSink& sink) {
  add_tile(typed<float>(tile), guess, table, sink);
}

void add_doubles(const host::RawTile& tile, ExponentWindow& guess, ExponentTable& table,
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
HWY_EXPORT(add_any_products);
HWY_EXPORT(add_triple_products);

bool add_products(const double* left, const double* right, const double* weights, int size,
                  ExponentWindow& window, const ExactSink& total) {
  return HWY_DYNAMIC_DISPATCH(add_triple_products)(left, right, weights, size, window, total);
}

bool add_products(const double* values, const double* weights, int size, bool magnitudes,
                  ExponentWindow& window, const ExactSink& total) {
  return HWY_DYNAMIC_DISPATCH(add_any_products)(values, weights, size, magnitudes, window, total);
}

template <class T>
void ExactKernel<T>::add(const host::RawTile& tile, ExponentWindow& window, ExponentTable& table,
                         const ExactSink& total) {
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
