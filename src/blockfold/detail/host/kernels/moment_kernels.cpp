#include <blockfold/detail/host/kernels/moment_kernels.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include <blockfold/detail/host/kernels/targets.hpp>
#include <blockfold/detail/support/compiler_hints.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blockfold/detail/host/kernels/moment_kernels.cpp"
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
std::optional<Span> span_of(const StagedTile& tile) {
  if (tile.all_zero) return Span{0, -53};
  if (tile.top > 251 || tile.least < -250) return std::nullopt;
  return Span{tile.top, tile.least - 52};
}

/// The four sums that one loop can make. The last is of the weights, or else of what the squares' rounding
/// lost.
enum Sum : std::uint8_t { values, magnitudes, squares, rest };

struct Job {
  const double* values;
  const double* weights;
  int size;
  std::array<Span, 4> spans;
  const MomentSinks* sinks;
  Prefetcher prefetcher;
};

/// It always makes the sum of the values, and those of the weights or else of the squares. `Second` asks for
/// the remaining one.
template <bool Weighted, bool Magnitudes, bool Second, int Rounds>
void add_sums(const Job& job) {
  constexpr bool with_squares = !Weighted || Second;
  constexpr bool with_rest = Weighted || Second;
  // A sum and that of its magnitudes share their shifters.
  Peeler<Rounds> sum(job.spans[values].top);
  Peeler<Rounds> sizes(job.spans[values].top);
  Peeler<Rounds> powers(job.spans[squares].top);
  Peeler<Rounds> others(job.spans[rest].top);
  Prefetcher prefetcher = job.prefetcher;
  const int count = (job.size + packet_cells - 1) / packet_cells * packet_cells;
  for (int packet = 0; packet < count; packet += packet_cells) {
    if (packet + packet_cells <= job.size) prefetcher.step();
    BLOCKFOLD_UNROLL(16)
    for (int part = 0; part < packet_cells / width; ++part) {
      const Vector x = load_once(job.values + packet + part * width);
      const Vector square = hn::Mul(x, x);
      const Vector other =
          Weighted ? load_once(job.weights + packet + part * width) : square_error(x, square);
      sum.add(Weighted ? hn::Mul(x, other) : x, part);
      if constexpr (Magnitudes) sizes.add(Weighted ? hn::Mul(hn::Abs(x), other) : hn::Abs(x), part);
      if constexpr (with_squares) powers.add(Weighted ? hn::Mul(square, other) : square, part);
      if constexpr (with_rest) others.add(other, part);
    }
  }
  RoundSums sums[4];
  sum.store(sums[values]);
  if constexpr (Magnitudes) sizes.store(sums[magnitudes]);
  if constexpr (with_squares) powers.store(sums[squares]);
  if constexpr (with_rest) others.store(sums[rest]);
  const auto deliver = [&](Sum which, const ExactSink& sink) HWY_ATTR {
    if (sink.total != nullptr) sums[which].deliver(count, {job.spans[which].top, Rounds}, sink);
  };
  deliver(values, job.sinks->values);
  if constexpr (Magnitudes) deliver(magnitudes, job.sinks->magnitudes);
  if constexpr (with_squares) deliver(squares, job.sinks->squares);
  if constexpr (with_rest) deliver(rest, Weighted ? job.sinks->weights : job.sinks->whole_squares);
  if constexpr (with_rest && !Weighted) deliver(squares, job.sinks->whole_squares);
}

template <bool Weighted, bool Magnitudes, bool Second>
bool add_in_rounds(const Job& job) {
  int rounds = 1;
  for (const Sum which : {values, Weighted ? rest : squares, !Second ? values : Weighted ? squares : rest})
    rounds = std::max(rounds, rounds_for(job.spans[which].top, job.spans[which].bottom));
  if (rounds > most_rounds) return false;
  constexpr void (*by_rounds[])(const Job&) = {add_sums<Weighted, Magnitudes, Second, 1>,
                                               add_sums<Weighted, Magnitudes, Second, 2>,
                                               add_sums<Weighted, Magnitudes, Second, 3>};
  by_rounds[rounds - 1](job);
  return true;
}

template <bool Weighted>
bool add_wanted(const Job& job) {
  const bool second = (Weighted ? job.sinks->squares : job.sinks->whole_squares).total != nullptr;
  if (job.sinks->magnitudes.total != nullptr)
    return second ? add_in_rounds<Weighted, true, true>(job) : add_in_rounds<Weighted, true, false>(job);
  return second ? add_in_rounds<Weighted, false, true>(job) : add_in_rounds<Weighted, false, false>(job);
}

template <class T>
bool add_unweighted(const host::RawTile& tile, const MomentSinks& sinks) {
  Prefetcher prefetcher(tile, {});
  const StagedTile staged(typed<T>(tile), prefetcher);
  const std::optional<Span> x = span_of(staged);
  return x && add_wanted<false>({staged.values,
                                 nullptr,
                                 tile.size,
                                 {*x, *x, x->times(*x), {2 * x->top - 53, 2 * x->bottom}},
                                 &sinks,
                                 prefetcher});
}

bool add_float_moments(const host::RawTile& tile, const MomentSinks& sinks) {
  return add_unweighted<float>(tile, sinks);
}
bool add_double_moments(const host::RawTile& tile, const MomentSinks& sinks) {
  return add_unweighted<double>(tile, sinks);
}

bool add_weighted_moments(const host::RawTile& tile, const host::RawTile& weight_tile,
                          const MomentSinks& sinks) {
  // Weighted cells are in a buffer already.
  Prefetcher idle({}, {});
  const StagedTile staged(typed<double>(tile), idle);
  const StagedTile weights(typed<double>(weight_tile), idle);
  const std::optional<Span> x = span_of(staged);
  const std::optional<Span> w = span_of(weights);
  return x && w &&
         add_wanted<true>({staged.values,
                           weights.values,
                           tile.size,
                           {x->times(*w), x->times(*w), x->times(*x).times(*w), *w},
                           &sinks,
                           idle});
}

}  // namespace
}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockfold::detail::simd {

HWY_EXPORT(add_float_moments);
HWY_EXPORT(add_double_moments);
HWY_EXPORT(add_weighted_moments);

bool add_moments(const host::TypedTile<float>& tile, const MomentSinks& sinks) {
  return HWY_DYNAMIC_DISPATCH(add_float_moments)(tile, sinks);
}

bool add_moments(const host::TypedTile<double>& tile, const MomentSinks& sinks) {
  return HWY_DYNAMIC_DISPATCH(add_double_moments)(tile, sinks);
}

bool add_moments(const host::TypedTile<double>& values, const host::TypedTile<double>& weights,
                 const MomentSinks& sinks) {
  return HWY_DYNAMIC_DISPATCH(add_weighted_moments)(values, weights, sinks);
}

}  // namespace blockfold::detail::simd
#endif
