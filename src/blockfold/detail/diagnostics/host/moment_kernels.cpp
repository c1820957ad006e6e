#include <blockfold/detail/diagnostics/host/moment_kernels.hpp>

#include <algorithm>
#include <array>
#include <optional>

#include <blockfold/detail/host/kernels/targets.hpp>
#include <blockfold/detail/support/compiler_hints.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blockfold/detail/diagnostics/host/moment_kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <blockfold/detail/host/kernels/peeling.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {
namespace {

using host::packet_cells;

/// Some numbers are multiples of 2^`bottom`, and below 2^`top`.
struct Span {
  int top;
  int bottom;

  /// That of their rounded products with others. The least of either is 2^52 times its unit.
  Span times(const Span& other) const { return {top + other.top, bottom + other.bottom + 52}; }
};

/// Nothing unless a product of three, and its window, are far from overflow and underflow.
std::optional<Span> span_of(const double* cells, int count) {
  ExponentRange range;
  for (int at = 0; at < count; at += width) range.add(load(cells + at));
  const int highest = static_cast<int>(range.largest() >> 53U) - 1023;
  const int lowest = static_cast<int>(range.smallest() >> 53U) - 1023;
  if (lowest > highest) return Span{0, -53};
  if (highest > 250 || lowest < -250) return std::nullopt;
  return Span{highest + 1, lowest - 52};
}

/// Four sums that one loop makes.
struct Quartet {
  std::array<Span, 4> spans;
  std::array<const ExactSink*, 4> sinks;

  int rounds() const {
    int most = 1;
    for (const Span& span : spans) most = std::max(most, rounds_for(span.top, span.bottom));
    return most;
  }
};

template <bool Weighted, int Rounds>
void add_quartet(const double* values, const double* weights, int count, const Quartet& quartet) {
  // A sum and that of its magnitudes share their shifters.
  Peeler<Rounds> sum(quartet.spans[0].top);
  Peeler<Rounds> magnitudes(quartet.spans[0].top);
  Peeler<Rounds> squares(quartet.spans[2].top);
  Peeler<Rounds> rest(quartet.spans[3].top);
  for (int packet = 0; packet < count; packet += packet_cells) {
    BLOCKFOLD_UNROLL(16)
    for (int part = 0; part < packet_cells / width; ++part) {
      const Vector x = load_once(values + packet + part * width);
      const Vector square = hn::Mul(x, x);
      const Vector other = Weighted ? load_once(weights + packet + part * width) : square_error(x, square);
      const Vector term = Weighted ? hn::Mul(x, other) : x;
      sum.add(term, part);
      magnitudes.add(Weighted ? hn::Mul(hn::Abs(x), other) : hn::Abs(x), part);
      squares.add(Weighted ? hn::Mul(square, other) : square, part);
      rest.add(other, part);
    }
  }
  RoundSums sums[4];
  sum.store(sums[0]);
  magnitudes.store(sums[1]);
  squares.store(sums[2]);
  rest.store(sums[3]);
  for (int index = 0; index < 4; ++index) {
    if (quartet.sinks[index]->total != nullptr)
      sums[index].deliver(count, {quartet.spans[index].top, Rounds}, *quartet.sinks[index]);
  }
}

template <bool Weighted>
void add_quartet(const double* values, const double* weights, int count, const Quartet& quartet) {
  constexpr void (*by_rounds[])(const double*, const double*, int, const Quartet&) = {
      add_quartet<Weighted, 1>, add_quartet<Weighted, 2>, add_quartet<Weighted, 3>};
  by_rounds[quartet.rounds() - 1](values, weights, count, quartet);
}

bool add_tile_moments(const double* values, const double* weights, int count, const MomentSinks& to) {
  const std::optional<Span> x = span_of(values, count);
  const std::optional<Span> w = weights != nullptr ? span_of(weights, count) : Span{0, -53};
  if (!x || !w) return false;
  const Quartet plain{{*x, *x, x->times(*x), {2 * x->top - 53, 2 * x->bottom}},
                      {&to[0], &to[1], &to[2], &to[3]}};
  const Quartet weighted{{x->times(*w), x->times(*w), x->times(*x).times(*w), *w},
                         {&to[5], &to[6], &to[7], &to[4]}};
  if (plain.rounds() > most_rounds || (weights != nullptr && weighted.rounds() > most_rounds)) return false;
  add_quartet<false>(values, nullptr, count, plain);
  if (weights != nullptr) add_quartet<true>(values, weights, count, weighted);
  return true;
}

}  // namespace
}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockfold::detail::simd {

HWY_EXPORT(add_tile_moments);

bool add_moments(const double* values, const double* weights, int count, const MomentSinks& sinks) {
  return HWY_DYNAMIC_DISPATCH(add_tile_moments)(values, weights, count, sinks);
}

}  // namespace blockfold::detail::simd
#endif
