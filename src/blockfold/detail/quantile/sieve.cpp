#include <blockfold/detail/quantile/sieve.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/host/kernels/bracket_kernels.hpp>
#include <blockfold/detail/quantile/tally.hpp>

namespace blockfold::detail::quantile {
namespace {

template <class T>
Ordinal ordinal_of(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = simd::OrdinalLane<T>;
    const auto bits = std::bit_cast<Bits>(value);
    return bits < 0 ? bits ^ std::numeric_limits<Bits>::max() : bits;
  } else {
    return value;
  }
}

template <class T>
Sample sample_of(const T& cell) {
  if constexpr (std::is_same_v<T, Sample>) {
    return cell;
  } else {
    return {ordinal_of(cell), std::isnan(cell) ? infinite_weight : Word{0}, 0};
  }
}

/// Claims up to `count` of a bracket's places, and says how many it got.
std::int64_t claim(Bracket& bracket, std::int64_t count, std::int64_t& first) {
  const std::int64_t before = __atomic_fetch_add(&bracket.claimed, count, __ATOMIC_RELAXED);
  first = bracket.start + std::min(before, bracket.room);
  return std::clamp<std::int64_t>(bracket.room - before, 0, count);
}

void raise_to(Word& shared, Word value) {
  Word seen = __atomic_load_n(&shared, __ATOMIC_RELAXED);
  while (seen < value &&
         !__atomic_compare_exchange_n(&shared, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

}  // namespace

Sieve Sieve::moved_to(Word* memory) const {
  const auto moved = [&]<class T>(T* part) {
    return reinterpret_cast<T*>(memory + (reinterpret_cast<Word*>(part) - begin()));
  };
  return {scale,         copies,         pitch,           moved(firsts),  moved(brackets),
          moved(strays), moved(tallies), moved(ordinals), moved(weights), moved(end)};
}

HostSieve::HostSieve(const Sieve& sieve, int copy)
    : sieve_(sieve), tallies_(sieve.tallies + copy * sieve.pitch) {}

template <class T>
void HostSieve::take(const host::RawTile& tile) {
  const host::TypedTile<T> cells{tile};
  int done = 0;
  if constexpr (BLOCKFOLD_HAS_HIGHWAY == 1 && !std::is_same_v<T, Sample>) {
    if (sieve_.firsts[1] > 0 && sieve_.firsts[1] <= most_staged) {
      take_packets(cells);
      done = tile.size / host::packet_cells * host::packet_cells;
    }
  }
  take_each(done, tile.size, [&](int index) { return sample_of(cells[index]); });
}

template <class T>
void HostSieve::take_packets(const host::TypedTile<T>& tile) {
  using Lane = simd::OrdinalLane<T>;
  const auto brackets = static_cast<int>(sieve_.firsts[1]);
  if (!stage_) stage_ = std::make_unique_for_overwrite<Ordinal[]>(std::size_t{stage_cells} * brackets);
  const int size = tile.size / host::packet_cells * host::packet_cells;
  Word* tally = tallies_;
  host::RawTile cells = tile;
  int remaining = size;
  bool has_nan = false;
  for (int bracket = 0; bracket < brackets; ++bracket, tally += bracket_slots) {
    const Bracket& ends = sieve_.brackets[bracket];
    simd::Bracketed found;
    simd::BracketKernel<T>::run(cells, static_cast<Lane>(ends.lower), static_cast<Lane>(ends.upper), found);
    // The tile is in the cache now.
    cells = {tile.packets, tile.size};

    Ordinal* const stage = &stage_[std::size_t{stage_cells} * bracket + staged_[bracket]];
    int inside = 0;
    for (int word = 0; word * 64 < size; ++word) {
      for (Word bits = found.inside[word]; bits != 0; bits &= bits - 1)
        stage[inside++] = ordinal_of(tile[word * 64 + std::countr_zero(bits)]);
    }
    staged_[bracket] += inside;
    if (staged_[bracket] > stage_cells - host::max_tile_cells) flush(bracket);

    tally[slot_below] += remaining - (size - found.below_lower);
    tally[slot_at_lower] += size - found.below_lower - found.above_lower;
    tally[slot_inside] += inside;
    tally[slot_at_upper] += found.above_lower - inside - found.above_upper;
    remaining = found.above_upper;
    has_nan = found.has_nan;
  }
  tally[0] += remaining;
  // One NaN settles the quantiles, so it does not matter how many there are, or that they count twice.
  if (has_nan) ++tally[1];
}

template <class SampleAt>
void HostSieve::take_each(int begin, int end, const SampleAt& sample_at) {
  struct Kept {
    Bracket* bracket;
    int index;
  };
  Kept kept[host::max_tile_cells];
  int count = 0;
  const Sieve sieve = sieve_;
  Word* const tallies = tallies_;
  const int words = 1 + sieve.scale.limbs;
  for (int index = begin; index < end; ++index) {
    const auto [ordinal, weight, group] = sample_at(index);
    if (group < 0) continue;
    std::int64_t bracket = sieve.firsts[group];
    const std::int64_t beyond = sieve.firsts[group + 1];
    if (!is_ordinary(weight)) [[unlikely]] {
      if (is_negative(weight)) strays_.negative = std::max(strays_.negative, weight);
      ++tallies[(bracket_slots * beyond + last_slots * group + 1) * words];
      continue;
    }
    std::int64_t slot = 0;
    if (bracket < beyond) {
      // The last that begins at or before the cell, or else the first. No branch depends on the cell.
      for (std::int64_t size = beyond - bracket; size > 1; size -= size / 2)
        bracket += size / 2 & -static_cast<std::int64_t>(sieve.brackets[bracket + size / 2].lower <= ordinal);
      Bracket& ends = sieve.brackets[bracket];
      const int past_lower = ordinal > ends.lower ? 1 : 0;
      slot = (ordinal >= ends.lower ? 1 : 0) + past_lower + (past_lower & (ordinal >= ends.upper ? 1 : 0)) +
             (ordinal > ends.upper ? 1 : 0);
      kept[count] = {&ends, index};
      count += slot == slot_inside ? 1 : 0;
    }
    Word* const tally = tallies + (bracket_slots * bracket + last_slots * group + slot) * words;
    ++*tally;
    if (words > 1 && !add_weight(tally + 1, sieve.scale, weight)) note_stray(strays_, sieve.scale, weight);
  }

  for (int first = 0, stop = 0; first < count; first = stop) {
    Bracket& bracket = *kept[first].bracket;
    while (stop < count && kept[stop].bracket == &bracket) ++stop;
    if (bracket.room == 0) continue;
    std::int64_t place = 0;
    const std::int64_t places = claim(bracket, stop - first, place);
    for (int step = 0; step < places; ++step) {
      const Sample sample = sample_at(kept[first + step].index);
      sieve.ordinals[place + step] = sample.ordinal;
      if (words > 1) sieve.weights[place + step] = sample.weight;
    }
  }
}

void HostSieve::flush(int bracket) {
  std::int64_t place = 0;
  const std::int64_t places = claim(sieve_.brackets[bracket], staged_[bracket], place);
  std::copy_n(&stage_[std::size_t{stage_cells} * bracket], places, sieve_.ordinals + place);
  staged_[bracket] = 0;
}

void HostSieve::close() {
  for (int bracket = 0; bracket < most_staged; ++bracket) {
    if (staged_[bracket] > 0) flush(bracket);
  }
  raise_to(sieve_.strays->limbs_below, strays_.limbs_below);
  raise_to(sieve_.strays->limbs_above, strays_.limbs_above);
  raise_to(sieve_.strays->negative, strays_.negative);
}

template void HostSieve::take<Sample>(const host::RawTile&);
template void HostSieve::take<float>(const host::RawTile&);
template void HostSieve::take<double>(const host::RawTile&);
template void HostSieve::take<std::int32_t>(const host::RawTile&);
template void HostSieve::take<std::int64_t>(const host::RawTile&);

}  // namespace blockfold::detail::quantile
