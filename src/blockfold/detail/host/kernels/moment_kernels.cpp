#include <blockfold/detail/host/kernels/moment_kernels.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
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
std::optional<Span> span_of(int top, int least, bool all_zero) {
  if (all_zero) return Span{0, -53};
  if (top > 251 || least < -250) return std::nullopt;
  return Span{top, least - 52};
}

std::optional<Span> span_of(const StagedTile& tile) { return span_of(tile.top, tile.least, tile.all_zero); }

std::optional<Span> span_of(const Survey& cells) {
  return span_of(cells.highest - 1022, cells.lowest - 1023, cells.lowest > cells.highest);
}

/// The four sums that one loop can make. The last is of the weights, or else of what the squares' rounding
/// lost.
enum Sum : std::uint8_t { values, magnitudes, squares, rest };

enum class Weights : std::uint8_t { none, each, even };

struct Job {
  const double* values;
  const double* weights;
  int size;
  std::array<Span, 4> spans;
  const MomentSinks* sinks;
  Prefetcher prefetcher;
  /// If not, the values are their own magnitudes.
  bool may_be_negative = true;
};

/// It always makes the sum of the values, and those of uneven weights or else of the squares. `Second` asks
/// for the remaining one.
template <Weights Kind, bool Magnitudes, bool Second, int Rounds>
void add_sums(const Job& job) {
  constexpr bool weighted = Kind != Weights::none;
  constexpr bool with_squares = !weighted || Second;
  constexpr bool with_rest = weighted ? Kind == Weights::each : Second;
  const Vector even = hn::Set(doubles, Kind == Weights::even ? job.weights[0] : 0);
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
      const Vector other = Kind == Weights::each ? load_once(job.weights + packet + part * width)
                           : weighted            ? even
                                                 : square_error(x, square);
      sum.add(weighted ? hn::Mul(x, other) : x, part);
      if constexpr (Magnitudes) sizes.add(weighted ? hn::Mul(hn::Abs(x), other) : hn::Abs(x), part);
      if constexpr (with_squares) powers.add(weighted ? hn::Mul(square, other) : square, part);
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
  deliver(Magnitudes ? magnitudes : values, job.sinks->magnitudes);
  if constexpr (with_squares) deliver(squares, job.sinks->squares);
  if constexpr (with_rest) deliver(rest, weighted ? job.sinks->weights : job.sinks->whole_squares);
  if constexpr (with_rest && !weighted) deliver(squares, job.sinks->whole_squares);
}

template <Weights Kind, bool Magnitudes, bool Second>
bool add_in_rounds(const Job& job) {
  constexpr bool weighted = Kind != Weights::none;
  int rounds = 1;
  for (const Sum which : {values, weighted ? rest : squares, !Second ? values : weighted ? squares : rest})
    rounds = std::max(rounds, rounds_for(job.spans[which].top, job.spans[which].bottom));
  if (rounds > most_rounds) return false;
  constexpr void (*by_rounds[])(const Job&) = {add_sums<Kind, Magnitudes, Second, 1>,
                                               add_sums<Kind, Magnitudes, Second, 2>,
                                               add_sums<Kind, Magnitudes, Second, 3>};
  by_rounds[rounds - 1](job);
  return true;
}

template <Weights Kind>
bool add_wanted(const Job& job) {
  const bool second =
      (Kind != Weights::none ? job.sinks->squares : job.sinks->whole_squares).total != nullptr;
  if (job.sinks->magnitudes.total != nullptr && job.may_be_negative)
    return second ? add_in_rounds<Kind, true, true>(job) : add_in_rounds<Kind, true, false>(job);
  return second ? add_in_rounds<Kind, false, true>(job) : add_in_rounds<Kind, false, false>(job);
}

std::array<Span, 4> spans_of(const Span& x) { return {x, x, x.times(x), {2 * x.top - 53, 2 * x.bottom}}; }

std::array<Span, 4> spans_of(const Span& x, const Span& w) {
  return {x.times(w), x.times(w), x.times(x).times(w), w};
}

template <class T>
bool add_unweighted(const host::RawTile& tile, const MomentSinks& sinks) {
  Prefetcher prefetcher(tile, {});
  const StagedTile staged(typed<T>(tile), prefetcher);
  const std::optional<Span> x = span_of(staged);
  return x &&
         add_wanted<Weights::none>({staged.values, nullptr, tile.size, spans_of(*x), &sinks, prefetcher});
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
         add_wanted<Weights::each>(
             {staged.values, weights.values, tile.size, spans_of(*x, *w), &sinks, idle});
}

Survey survey_column(const double* cells, int count) {
  ExponentRange range;
  // Two of each, so that a comparison need not wait for the one before.
  Vector least[2] = {load(cells), load(cells)};
  Vector greatest[2] = {least[0], least[0]};
  for (const double* const end = cells + count; cells != end; cells += packet_cells) {
    BLOCKFOLD_UNROLL(16)
    for (int part = 0; part < packet_cells / width; ++part) {
      const Vector values = load_once(cells + part * width);
      range.add(values);
      least[part % 2] = hn::Min(least[part % 2], values);
      greatest[part % 2] = hn::Max(greatest[part % 2], values);
    }
  }
  Survey found{hn::GetLane(hn::MinOfLanes(doubles, hn::Min(least[0], least[1]))),
               hn::GetLane(hn::MaxOfLanes(doubles, hn::Max(greatest[0], greatest[1]))),
               static_cast<int>(range.largest() >> 53U), static_cast<int>(range.smallest() >> 53U)};
  if (found.highest == 0x7ff) found.least = found.greatest = std::numeric_limits<double>::quiet_NaN();
  return found;
}

bool add_column_moments(const MomentColumns& columns, const MomentSinks& sinks) {
  const std::optional<Span> x = span_of(columns.of_values);
  if (!x) return false;
  Job job{columns.values,
          columns.weights,
          columns.count,
          spans_of(*x),
          &sinks,
          {{}, {}},
          columns.of_values.least < 0};
  if (columns.weights == nullptr) return add_wanted<Weights::none>(job);
  const std::optional<Span> w =
      span_of(survey_column(columns.weights, columns.is_even ? packet_cells : columns.count));
  if (!w) return false;
  job.spans = spans_of(*x, *w);
  if (!columns.is_even) return add_wanted<Weights::each>(job);
  if (!add_wanted<Weights::even>(job)) return false;
  // The weight has passed `span_of`, so it is normal or zero.
  const auto bits = std::bit_cast<std::uint64_t>(columns.weights[0]);
  constexpr std::uint64_t leading = std::uint64_t{1} << 52U;
  if (sinks.weights.total != nullptr && columns.weights[0] != 0) {
    sinks.weights.add_scaled(sinks.weights.total, (bits % leading + leading) * columns.count,
                             static_cast<int>(bits >> 52U & 0x7ffU) - 1075, bits >> 63U != 0);
  }
  return true;
}

}  // namespace
}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockfold::detail::simd {

HWY_EXPORT(add_float_moments);
HWY_EXPORT(add_double_moments);
HWY_EXPORT(add_weighted_moments);
HWY_EXPORT(add_column_moments);
HWY_EXPORT(survey_column);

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

Survey survey(const double* cells, int count) { return HWY_DYNAMIC_DISPATCH(survey_column)(cells, count); }

bool add_moments(const MomentColumns& columns, const MomentSinks& sinks) {
  return HWY_DYNAMIC_DISPATCH(add_column_moments)(columns, sinks);
}

}  // namespace blockfold::detail::simd
#endif
