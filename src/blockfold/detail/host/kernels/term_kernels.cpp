#include <blockfold/detail/host/kernels/term_kernels.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <blockfold/detail/host/kernels/targets.hpp>
#include <blockfold/detail/reducer/term_ranges.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blockfold/detail/host/kernels/term_kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <blockfold/detail/host/kernels/vectors.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {
namespace {

using host::packet_cells;

/// The least bit wherever neither factor is zero. Set in their product, it tells one that underflowed to zero
/// from one that is zero.
HWY_INLINE Vector mark_of_underflow(Vector x, Vector weight) {
  const Vector zero = hn::Zero(doubles);
  return hn::IfThenZeroElse(hn::Or(hn::Eq(x, zero), hn::Eq(weight, zero)),
                            hn::BitCast(doubles, hn::Set(words, 1)));
}

template <Term Kind>
HWY_INLINE void make_packet(const double* values, const double* weights, double* first, double* second,
                            ExponentRange& range) {
  for (std::ptrdiff_t at = 0; at < packet_cells; at += width) {
    const Vector x = load_once(values + at);
    Vector term = Kind == Term::product ? x : hn::Abs(x);
    if constexpr (Kind == Term::square || Kind == Term::whole_square || Kind == Term::weighted_square) {
      range.add(x);
      term = hn::Mul(x, x);
    }
    if constexpr (Kind == Term::whole_square) hn::StoreU(square_error(x, term), doubles, second + at);
    if constexpr (Kind >= Term::product) {
      const Vector weight = load_once(weights + at);
      if constexpr (Kind == Term::weighted_square) range.add(weight);
      term = hn::Mul(term, weight);
      if constexpr (Kind != Term::weighted_square) range.add(hn::Or(term, mark_of_underflow(x, weight)));
    }
    hn::StoreU(term, doubles, first + at);
  }
}

template <Term Kind>
bool make(const host::TypedTile<double>& tile, const double* weights, double* first, double* second) {
  constexpr bool weighted = Kind >= Term::product;
  ExponentRange range;
  const int packets = tile.size / packet_cells;
  std::ptrdiff_t at = 0;
  for (int packet = 0; packet < packets; ++packet, at += packet_cells) {
    tile.prefetch(packet);
    make_packet<Kind>(tile.packet(packet), weighted ? weights + at : nullptr, first + at, second + at, range);
  }
  if (at < tile.size) {
    double last[2][packet_cells] = {};
    std::copy_n(tile.packet(packets), tile.size - at, last[0]);
    if constexpr (weighted) std::copy_n(weights + at, tile.size - at, last[1]);
    make_packet<Kind>(last[0], last[1], first + at, second + at, range);
  }
  constexpr std::uint64_t reach = Kind == Term::weighted_square ? weighted_square_range
                                  : weighted                    ? 1021
                                                                : square_range;
  return range.largest() >> 53U < 1023 + reach && range.smallest() >> 53U >= 1023 - reach;
}

bool make_any(Term term, const host::RawTile& values, const double* weights, double* first, double* second) {
  constexpr bool (*by_term[])(const host::TypedTile<double>&, const double*, double*, double*) = {
      make<Term::square>, make<Term::whole_square>, make<Term::product>, make<Term::product_magnitude>,
      make<Term::weighted_square>};
  return by_term[static_cast<int>(term)](typed<double>(values), weights, first, second);
}

}  // namespace
}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockfold::detail::simd {

HWY_EXPORT(make_any);

bool make_terms(Term term, const host::RawTile& values, const double* weights, double* first,
                double* second) {
  return HWY_DYNAMIC_DISPATCH(make_any)(term, values, weights, first, second);
}

}  // namespace blockfold::detail::simd
#endif
