#include <blockfold/detail/quantile/host_sieve.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/host/kernels/bracket_kernels.hpp>
#include <blockfold/detail/quantile/tally.hpp>

namespace blockfold::detail::quantile {
namespace {

using host::max_tile_cells;
using host::packet_cells;

/// With at most so many brackets, and at least so many cells of one group in a row, a vector loop for each
/// bracket is quicker than a search for each cell.
constexpr int few_brackets = 16;
[[maybe_unused]] constexpr int long_stretch = 2 * packet_cells;

template <class T>
Ordinal ordinal_of(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = simd::OrdinalLane<T>;
    const auto bits = std::bit_cast<Bits>(value);
    return bits ^ (bits >> std::numeric_limits<Bits>::digits & std::numeric_limits<Bits>::max());
  } else {
    return value;
  }
}

void raise_to(Word& shared, Word value) {
  Word seen = __atomic_load_n(&shared, __ATOMIC_RELAXED);
  while (seen < value &&
         !__atomic_compare_exchange_n(&shared, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

}  // namespace

bool HostSieve::suits_vectors(std::int64_t group) const {
  const std::int64_t brackets = group < 0 ? 0 : sieve_.firsts[group + 1] - sieve_.firsts[group];
  return brackets > 0 && brackets <= few_brackets;
}

Word* HostSieve::tallies_of(std::int64_t group) const {
  return tallies_ + (bracket_slots * sieve_.firsts[group] + last_slots * group) * (1 + sieve_.scale.limbs);
}

template <class T>
void HostSieve::take(const host::RawTile& tile, bool holes) {
  const host::TypedTile<T> cells{tile};
  int done = 0;
#if BLOCKFOLD_HAS_HIGHWAY
  if (suits_vectors(0)) {
    take_packets(cells, nullptr, 0, holes, [](Word* /*tally*/, Ordinal /*bound*/) {});
    done = tile.size / packet_cells * packet_cells;
  }
#endif
  if (done == tile.size) return;
  Ordinal ordinals[max_tile_cells];
  Word weights[max_tile_cells];
  std::int64_t groups[max_tile_cells];
  for (int index = done; index < tile.size; ++index) {
    ordinals[index] = ordinal_of(cells[index]);
    weights[index] = std::isnan(cells[index]) ? infinite_weight : 0;
    groups[index] = holes && ordinals[index] == std::numeric_limits<simd::OrdinalLane<T>>::min() ? -1 : 0;
  }
  take_each({ordinals + done, weights + done, groups + done, tile.size - done});
}

void HostSieve::take(const SampleColumns& cells) {
  int done = 0;
#if BLOCKFOLD_HAS_HIGHWAY
  const auto all_in = [&](std::int64_t group, int first) {
    std::int64_t differences = 0;
    for (int lane = 0; lane < packet_cells; ++lane) differences |= cells.groups[first + lane] ^ group;
    return differences == 0;
  };
  for (int begin = 0, end = 0; begin + long_stretch <= cells.size;
       begin = std::max(end, begin + packet_cells)) {
    const std::int64_t group = cells.groups[begin];
    if (cells.groups[begin + long_stretch - 1] != group || !suits_vectors(group)) continue;
    end = begin;
    while (end + packet_cells <= cells.size && all_in(group, end)) end += packet_cells;
    if (end - begin < long_stretch || !take_stretch(cells.slice(begin, end))) continue;
    take_each(cells.slice(done, begin));
    done = end;
  }
#endif
  take_each(cells.slice(done, cells.size));
}

#if BLOCKFOLD_HAS_HIGHWAY
bool HostSieve::take_stretch(const SampleColumns& cells) {
  const Word heaviest = Word{simd::greatest_upper_half(cells.weights, cells.size)} << 32U;
  if (!is_ordinary(heaviest)) return false;
  const void* packets[host::max_packets];
  for (int first = 0; first < cells.size; first += packet_cells)
    packets[first / packet_cells] = cells.ordinals + first;
  const host::TypedTile<Ordinal> tile{{packets, cells.size}};
  const WeightScale scale = sieve_.scale;
  if (scale.limbs == 0) {
    take_packets(tile, nullptr, cells.groups[0], false, [](Word* /*tally*/, Ordinal /*bound*/) {});
    return true;
  }

  constexpr int low_bits = simd::CutWeights::low_bits;
  const int exponent = std::max({exponent_of(heaviest) - low_bits, 64 * scale.first_limb, 1});
  simd::CutWeights weights;
  if (!is_in_scale(scale, exponent_of(heaviest)) || !weights.cut(cells.weights, cells.size, exponent))
    return false;
  simd::CutWeights::Sums before{};
  take_packets(tile, cells.weights, cells.groups[0], false, [&](Word* tally, Ordinal bound) {
    const simd::CutWeights::Sums sums = weights.sum_up_to(cells.ordinals, bound);
    add_multiple(tally + 1, scale, sums.low - before.low, exponent);
    add_multiple(tally + 1, scale, sums.high - before.high, exponent + low_bits);
    before = sums;
  });
  return true;
}

/// `weigh(tally, bound)` adds to a slot the weights of the cells up to its bound that no earlier slot had.
template <class T, class Weigh>
void HostSieve::take_packets(const host::TypedTile<T>& tile, const Word* weights, std::int64_t group,
                             [[maybe_unused]] bool holes, const Weigh& weigh) {
  using Lane = simd::OrdinalLane<T>;
  const int size = tile.size / packet_cells * packet_cells;
  Word* tally = tallies_of(group);
  int counted = 0;
  const auto end_slot = [&](int cells_so_far, Ordinal bound, int less = 0) {
    if (cells_so_far > counted) {
      *tally += cells_so_far - counted;
      weigh(tally, bound - less);
      counted = cells_so_far;
    }
    tally += 1 + sieve_.scale.limbs;
  };

  host::RawTile cells = tile;
  simd::Bracketed found;
  bool has_nan = false;
  for (std::int64_t index = sieve_.firsts[group]; index < sieve_.firsts[group + 1]; ++index) {
    Bracket& bracket = sieve_.brackets[index];
    simd::BracketKernel<T>::run(cells, static_cast<Lane>(bracket.lower), static_cast<Lane>(bracket.upper),
                                found);
    // The tile is in the cache now, so it needs no more prefetching.
    cells = {tile.packets, tile.size};
    if constexpr (std::is_floating_point_v<T>) {
      if (index == sieve_.firsts[group] && found.has_nan) {
        constexpr T infinity = std::numeric_limits<T>::infinity();
        simd::Bracketed numbers;
        simd::BracketKernel<T>::run(cells, static_cast<Lane>(ordinal_of(-infinity)),
                                    static_cast<Lane>(ordinal_of(infinity)), numbers);
        // Holes come before every other cell, so they are passed over as if they had been counted.
        counted = numbers.below_lower;
        has_nan = !holes || numbers.above_upper > 0;
      }
    }
    if (bracket.room > 0) {
      const int first = stage(bracket, found.inside);
      for (int step = 0, count = found.inside; step < count; ++step) {
        const int cell = found.inside_cells[step];
        staged_ordinals_[first + step] = ordinal_of(tile[cell]);
        if (weights != nullptr) staged_weights_[first + step] = weights[cell];
      }
    }
    end_slot(found.below_lower, bracket.lower, 1);
    end_slot(size - found.above_lower, bracket.lower);
    end_slot(size - found.above_lower + found.inside, bracket.upper, 1);
    end_slot(size - found.above_upper, bracket.upper);
  }
  end_slot(size, std::numeric_limits<Ordinal>::max());
  // One NaN settles the quantiles, so it does not matter how many there are, or that they count twice.
  if (has_nan) ++*tally;
}
#endif

void HostSieve::take_each(const SampleColumns& cells) {
  // First the slots and then their tallies, so that no search waits for an addition.
  std::int64_t slots[max_tile_cells];
  int inside[max_tile_cells];
  int count = 0;
  const std::int64_t* const firsts = sieve_.firsts;
  const Bracket* const brackets = sieve_.brackets;
  for (int cell = 0; cell < cells.size; ++cell) {
    const std::int64_t group = cells.groups[cell];
    slots[cell] = -1;
    if (group < 0) continue;
    std::int64_t index = firsts[group];
    std::int64_t part = 0;
    if (!is_ordinary(cells.weights[cell])) [[unlikely]] {
      index = firsts[group + 1];
      part = 1;
    } else if (index < firsts[group + 1]) {
      // The last bracket that begins at or before the cell, or else the first. No branch depends on the cell.
      const Ordinal ordinal = cells.ordinals[cell];
      for (std::int64_t size = firsts[group + 1] - index; size > 1; size -= size >> 1)
        index += size >> 1 & -static_cast<std::int64_t>(brackets[index + (size >> 1)].lower <= ordinal);
      const Bracket& bracket = brackets[index];
      const int past_lower = ordinal > bracket.lower ? 1 : 0;
      part = (ordinal >= bracket.lower ? 1 : 0) + past_lower +
             (past_lower & (ordinal >= bracket.upper ? 1 : 0)) + (ordinal > bracket.upper ? 1 : 0);
    }
    slots[cell] = bracket_slots * index + last_slots * group + part;
    inside[count] = cell;
    count += part == slot_inside ? 1 : 0;
  }

  const WeightScale scale = sieve_.scale;
  Word* const tallies = tallies_;
  for (int cell = 0; cell < cells.size; ++cell) {
    if (slots[cell] < 0) continue;
    Word* const tally = tallies + slots[cell] * (1 + scale.limbs);
    ++*tally;
    if (scale.limbs == 0) continue;
    const Word weight = cells.weights[cell];
    if (is_negative(weight)) strays_.negative = std::max(strays_.negative, weight);
    if (is_ordinary(weight) && !add_weight(tally + 1, scale, weight)) note_stray(strays_, scale, weight);
  }

  for (int index = 0; index < count; ++index) {
    const int cell = inside[index];
    Bracket& bracket = sieve_.brackets[(slots[cell] - last_slots * cells.groups[cell]) / bracket_slots];
    if (bracket.room == 0) continue;
    const int place = stage(bracket, 1);
    staged_ordinals_[place] = cells.ordinals[cell];
    staged_weights_[place] = cells.weights[cell];
  }
}

int HostSieve::stage(Bracket& bracket, int count) {
  if (&bracket != staged_for_ || staged_ + count > stage_cells) {
    flush();
    staged_for_ = &bracket;
  }
  return std::exchange(staged_, staged_ + count);
}

void HostSieve::flush() {
  if (staged_ == 0) return;
  Bracket& bracket = *staged_for_;
  const std::int64_t before = __atomic_fetch_add(&bracket.claimed, staged_, __ATOMIC_RELAXED);
  if (const std::int64_t places = std::min<std::int64_t>(bracket.room - before, staged_); places > 0) {
    std::copy_n(staged_ordinals_, places, sieve_.ordinals + bracket.start + before);
    if (sieve_.scale.limbs > 0) std::copy_n(staged_weights_, places, sieve_.weights + bracket.start + before);
  }
  staged_ = 0;
}

void HostSieve::close() {
  flush();
  raise_to(sieve_.strays->limbs_below, strays_.limbs_below);
  raise_to(sieve_.strays->limbs_above, strays_.limbs_above);
  raise_to(sieve_.strays->negative, strays_.negative);
}

template void HostSieve::take<float>(const host::RawTile&, bool);
template void HostSieve::take<double>(const host::RawTile&, bool);
template void HostSieve::take<std::int32_t>(const host::RawTile&, bool);
template void HostSieve::take<std::int64_t>(const host::RawTile&, bool);

}  // namespace blockfold::detail::quantile
