#include <blockfold/detail/quantile/brackets.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include <blockfold/detail/quantile/tally.hpp>

namespace blockfold::detail::quantile {
namespace {

/// Half a bracket's width, in standard deviations of a sample's quantile.
constexpr double deviations = 3.5;

constexpr auto sample_order = [](const Drawn& sample) { return std::pair(sample.group, sample.ordinal); };

/// The samples' cumulative weights, and how many samples of equal weight they are worth.
struct Distribution {
  std::vector<double> cumulative;
  double effective_size = 0;

  explicit Distribution(std::span<const Drawn> samples) {
    double greatest = 0;
    for (const Drawn& sample : samples) greatest = std::max(greatest, sample.weight);
    if (greatest == 0) return;
    cumulative.reserve(samples.size());
    double sum = 0;
    double squares = 0;
    for (const Drawn& sample : samples) {
      const double weight = sample.weight / greatest;
      cumulative.push_back(sum += weight);
      squares += weight * weight;
    }
    effective_size = sum * sum / squares;
  }

  /// The first sample that reaches a share, which is less than 1.
  std::ptrdiff_t index_of(double share) const {
    return std::ranges::lower_bound(cumulative, share * cumulative.back()) - cumulative.begin();
  }
};

}  // namespace

Range Range::all_of(Kind kind) {
  if (kind == Kind::float32 || kind == Kind::int32)
    return {std::numeric_limits<std::int32_t>::min(), std::numeric_limits<std::int32_t>::max()};
  return {std::numeric_limits<Ordinal>::min(), std::numeric_limits<Ordinal>::max()};
}

std::vector<Drawn> sort_samples(const std::vector<Sample>& samples, std::int64_t first_own,
                                std::int64_t count) {
  std::vector<Drawn> drawn;
  drawn.reserve(samples.size());
  for (std::int64_t index = 0; index < std::ssize(samples); ++index) {
    const auto [ordinal, weight, group] = samples[index];
    if (group < 0 || !is_ordinary(weight)) continue;
    const bool own = index >= first_own && index < first_own + count;
    drawn.push_back({group, ordinal, std::bit_cast<double>(weight), own});
  }
  std::ranges::sort(drawn, {}, sample_order);
  return drawn;
}

WeightScale likely_scale(std::span<const Drawn> samples) {
  constexpr int margin = 24;
  constexpr int greatest_finite = 2046;
  int least = greatest_finite;
  int greatest = 0;
  for (const Drawn& sample : samples) {
    if (sample.weight == 0) continue;
    least = std::min(least, exponent_of(std::bit_cast<Word>(sample.weight)));
    greatest = std::max(greatest, exponent_of(std::bit_cast<Word>(sample.weight)));
  }
  if (greatest == 0) least = greatest = exponent_of(std::bit_cast<Word>(1.0));
  return scale_between(std::max(least - margin, 1), std::min(greatest + margin, greatest_finite));
}

std::span<const Drawn> within(std::span<const Drawn> samples, std::int64_t group, const Range& range) {
  const auto first = std::ranges::lower_bound(samples, std::pair(group, range.lower), {}, sample_order);
  return {first,
          std::ranges::upper_bound(first, samples.end(), std::pair(group, range.upper), {}, sample_order)};
}

void bracket_shares(std::span<const Drawn> samples, const Request& request, std::vector<Bracket>& brackets) {
  const Distribution distribution(samples);
  std::vector<Range> ranges;
  for (const Share& wanted : request.shares) {
    Range& range = ranges.emplace_back(Range::all_of(request.kind));
    const double size = distribution.effective_size;
    if (size == 0) continue;
    const double share = wanted.share;
    // The second term is for shares near the ends, where the distribution is far from normal.
    const double margin = deviations * (std::sqrt(share * (1 - share) / size) + 1 / size);
    if (share - margin > 0) range.lower = samples[distribution.index_of(share - margin)].ordinal;
    if (share + margin < 1) range.upper = samples[distribution.index_of(share + margin)].ordinal;
  }
  std::ranges::sort(ranges, {}, [](const Range& range) { return std::pair(range.lower, range.upper); });

  brackets.push_back({ranges[0].lower, ranges[0].upper});
  for (const Range& range : ranges) {
    Bracket& last = brackets.back();
    if (range.upper <= last.upper) continue;
    if (range.lower < last.upper) {
      last.upper = range.upper;
    } else {
      // An end that two share is probably the value of many cells, so it must stay an end.
      brackets.push_back({std::max(range.lower, last.upper + 1), range.upper});
    }
  }
}

void split_range(std::span<const Drawn> samples, const Range& range, Kind kind, std::int64_t parts,
                 std::vector<Bracket>& brackets) {
  const std::size_t first = brackets.size();
  const auto cut_at = [&](Ordinal ordinal) {
    if (brackets.size() == first) return brackets.push_back({ordinal, ordinal});
    Bracket& last = brackets.back();
    if (last.lower == last.upper) {
      last.upper = ordinal;
    } else if (ordinal > last.upper) {
      brackets.push_back({ordinal, ordinal});
    }
  };
  const Range all = Range::all_of(kind);
  if (range.lower > all.lower) cut_at(range.lower);
  const std::int64_t cuts = std::min(parts, std::ssize(samples));
  for (std::int64_t cut = 0; cut < cuts; ++cut)
    cut_at(samples[(2 * cut + 1) * std::ssize(samples) / (2 * cuts)].ordinal);
  if (range.upper < all.upper) cut_at(range.upper);
}

}  // namespace blockfold::detail::quantile
