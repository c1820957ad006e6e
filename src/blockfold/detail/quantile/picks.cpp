#include <blockfold/detail/quantile/picks.hpp>

#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include <blockfold/core/error.hpp>

namespace blockfold::detail::quantile {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// `share` × `total`, rounded up to an integer, and at least 1 so that cells of no weight are never picked.
void take_share(const Word* total, int limbs, double share, Word* need) {
  __extension__ using Wide = unsigned __int128;
  const Word bits = std::bit_cast<Word>(share) & ~sign_bit;
  Word product[WeightScale::most_limbs + 1];
  Wide carried = 0;
  for (int limb = 0; limb < limbs; ++limb, carried >>= 64U) {
    carried += Wide{total[limb]} * mantissa_of(bits);
    product[limb] = static_cast<Word>(carried);
  }
  product[limbs] = static_cast<Word>(carried);

  const int dropped = 1075 - exponent_of(bits);
  const auto shift = static_cast<unsigned>(dropped % 64);
  const auto at = [&](int limb) { return limb <= limbs ? product[limb] : 0; };
  bool round_up = (at(dropped / 64) & ((Word{1} << shift) - 1)) != 0;
  for (int limb = 0; limb < dropped / 64; ++limb) round_up = round_up || at(limb) != 0;
  for (int limb = 0; limb < limbs; ++limb) {
    const int from = limb + dropped / 64;
    need[limb] = static_cast<Word>((Wide{at(from + 1)} << 64U | at(from)) >> shift);
  }
  if (!round_up && bits != 0) return;
  while (++*need == 0) ++need;
}

/// Where a share falls among `count` sorted cells.
struct Place {
  std::int64_t before;
  std::int64_t after;
  double fraction;
};

Place place_of(const Share& share, std::int64_t count) {
  if (share.median) return {(count - 1) / 2, count / 2, 0.5};
  const double place = static_cast<double>(count - 1) * share.share;
  if (place >= static_cast<double>(count - 1)) return {count - 1, count - 1, 0};
  const auto before = static_cast<std::int64_t>(place);
  const double fraction = place - static_cast<double>(before);
  return {before, fraction > 0 ? before + 1 : before, fraction};
}

double value_of(Kind kind, Ordinal ordinal) {
  if (kind == Kind::float32) {
    const auto bits = static_cast<std::int32_t>(ordinal);
    return std::bit_cast<float>(bits < 0 ? bits ^ std::numeric_limits<std::int32_t>::max() : bits);
  }
  if (kind == Kind::float64)
    return std::bit_cast<double>(ordinal < 0 ? ordinal ^ std::numeric_limits<Ordinal>::max() : ordinal);
  return kind == Kind::uint64 ? static_cast<double>(static_cast<Word>(ordinal) ^ sign_bit)
                              : static_cast<double>(ordinal);
}

// These take NumPy's steps, in its precision, so that they round as it does.

template <class Real>
Real interpolate(Real low, Real high, Real difference, double fraction) {
  return fraction < 0.5 ? low + difference * static_cast<Real>(fraction)
                        : high - difference * static_cast<Real>(1 - fraction);
}

template <class Real>
Real between(Real low, Real high, const Share& share, double fraction) {
  if (std::isinf(low) && std::isinf(high) && low != high) return std::numeric_limits<Real>::quiet_NaN();
  if (std::isinf(low) || std::isinf(high)) return std::isinf(low) ? low : high;
  // Where a sum or difference would overflow, halving first is exact.
  constexpr Real large = std::numeric_limits<Real>::max() / 2;
  const bool halved = std::min(std::abs(low), std::abs(high)) > 1 && (low < -large || high > large);
  const Real scale = halved ? 2 : 1;
  low /= scale;
  high /= scale;
  return scale * (share.median ? (Real{0} + low + high) / 2 : interpolate(low, high, high - low, fraction));
}

double quantile_of(Kind kind, Ordinal before, Ordinal after, const Share& share, std::int64_t count) {
  const Place place = place_of(share, count);
  const double low = value_of(kind, before);
  const double high = value_of(kind, after);
  // NumPy adds a zero here, which makes -0 positive.
  if (place.before == place.after) return count > 1 || share.median ? low + 0.0 : low;
  if (kind == Kind::float32)
    return between(static_cast<float>(low), static_cast<float>(high), share, place.fraction);
  if (kind == Kind::float64 || share.median) return between(low, high, share, place.fraction);
  const auto difference = static_cast<double>(static_cast<Word>(after) - static_cast<Word>(before));
  return interpolate(low, high, difference, place.fraction);
}

}  // namespace

Answers::Answers(const Request& request)
    : values(request.groups * request.shares.size(), not_a_number), counts(request.groups) {}

void check_shares(const Request& request) {
  for (const Share& share : request.shares) {
    if (std::isnan(share.share) || share.share < 0 || share.share > 1)
      fail("Quantile", request.call + "a share must be from 0 to 1, but one is " +
                           describe_number(share.share) + "; write the 90th percentile as 0.9");
  }
}

void fail_on_weight(const Request& request, Word negative) {
  fail("Quantile", request.call + "a median or quantile cannot take a negative weight, but one is " +
                       describe_number(std::bit_cast<double>(negative)));
}

Picks::Picks(const Request& request, std::int64_t groups)
    : request_(&request),
      per_group_(std::ssize(request.shares) * (request.weighted ? 1 : 2)),
      needs_(groups * per_group_),
      ordinals_(groups * per_group_),
      found_(groups * per_group_) {}

void Picks::set_scale(const WeightScale& scale) {
  scale_ = scale;
  needs_.resize(ordinals_.size() * need_words());
}

bool Picks::aim(std::int64_t group, const Word* total, std::vector<std::int64_t>& open) {
  const Word* const amount = total + (request_->weighted ? 1 : 0);
  if (std::all_of(amount, amount + need_words(), [](Word word) { return word == 0; })) return false;
  std::int64_t pick = group * per_group_;
  for (const Share& share : request_->shares) {
    if (request_->weighted) {
      take_share(amount, scale_.limbs, share.share, need(pick++));
    } else {
      const Place place = place_of(share, static_cast<std::int64_t>(*total));
      *need(pick++) = place.before + 1;
      *need(pick++) = place.after + 1;
    }
  }
  const auto first = std::ssize(open);
  for (pick = group * per_group_; pick < (group + 1) * per_group_; ++pick) {
    if (found_[pick] == 0) open.push_back(pick);
  }
  std::sort(open.begin() + first, open.end(),
            [&](std::int64_t a, std::int64_t b) { return is_less(need(a), need(b), need_words()); });
  return true;
}

void Picks::set_found(std::span<const std::int64_t> picks, Ordinal ordinal) {
  for (const std::int64_t pick : picks) {
    ordinals_[pick] = ordinal;
    found_[pick] = 1;
  }
}

void Picks::finish(std::int64_t group, std::int64_t count, double* values) {
  const Ordinal* ordinal = &ordinals_[group * per_group_];
  for (const Share& share : request_->shares) {
    if (request_->weighted) {
      *values++ = value_of(request_->kind, *ordinal++);
    } else {
      *values++ = quantile_of(request_->kind, ordinal[0], ordinal[1], share, count);
      ordinal += 2;
    }
  }
  std::fill_n(&found_[group * per_group_], per_group_, 0);
}

}  // namespace blockfold::detail::quantile
