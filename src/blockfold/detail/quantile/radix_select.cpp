#include <blockfold/detail/quantile/radix_select.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace blockfold::detail::quantile {
namespace {

/// About as many bins as cells, up to what stays in the L1 cache.
int bin_bits(const Candidates& cells) {
  return std::clamp(static_cast<int>(std::bit_width(static_cast<Word>(cells.total))), 3, 11);
}

}  // namespace

void RadixSelect::run() {
  const auto any_left = [this] { return !waiting_.empty(); };
  peers_->repeat(any_left, [this] {
    take_batch();
    find_extremes();
    peers_->maximise(extremes_);
    peers_->then([this] {
      lay_out_bins();
      for (const Bins& bins : batch_) {
        if (bins.first >= 0) tally(bins);
      }
      peers_->sum(tallies_, picks_->tally_words());
    });
    peers_->then([this] {
      for (const Bins& bins : batch_) {
        if (bins.first >= 0) narrow(bins);
      }
    });
  });
}

/// A process alone finishes one set of candidates while it is in the cache. Ranks share a collective among
/// many.
void RadixSelect::take_batch() {
  const std::int64_t most_words = peers_->alone() ? 1 : 1 << 19;
  batch_.clear();
  for (std::int64_t words = 0; words < most_words && !waiting_.empty(); waiting_.pop_back()) {
    batch_.push_back({waiting_.back()});
    words += picks_->tally_words() << bin_bits(waiting_.back());
  }
}

void RadixSelect::find_extremes() {
  extremes_.clear();
  for (const Bins& bins : batch_) {
    // As unsigned numbers, and the least one inverted, so that both are maxima which start from 0.
    Word inverted_least = 0;
    Word greatest = 0;
    for (const Ordinal ordinal : std::span(bins.cells.ordinals, bins.cells.size)) {
      inverted_least = std::max(inverted_least, ~(static_cast<Word>(ordinal) ^ sign_bit));
      greatest = std::max(greatest, static_cast<Word>(ordinal) ^ sign_bit);
    }
    extremes_.push_back(inverted_least);
    extremes_.push_back(greatest);
  }
}

void RadixSelect::lay_out_bins() {
  std::int64_t words = 0;
  const Word* extreme = extremes_.data();
  for (Bins& bins : batch_) {
    const Word least = ~*extreme++;
    const Word range = *extreme++ - least;
    bins.least = least ^ sign_bit;
    if (range == 0) {
      picks_->set_found(bins.cells.picks, static_cast<Ordinal>(bins.least));
    } else {
      bins.shift = std::max(static_cast<int>(std::bit_width(range)) - bin_bits(bins.cells), 0);
      bins.first = words;
      words += static_cast<std::int64_t>((range >> bins.shift) + 1) * picks_->tally_words();
    }
  }
  tallies_.assign(words, 0);
}

void RadixSelect::tally(Bins bins) {
  const Candidates& cells = bins.cells;
  Word* const tallies = &tallies_[bins.first];
  const WeightScale scale = picks_->scale();
  if (scale.limbs == 0) {
    for (std::int64_t index = 0; index < cells.size; ++index) ++tallies[bins.bin_of(cells.ordinals[index])];
    return;
  }
  for (std::int64_t index = 0; index < cells.size; ++index) {
    Word* const sum = tallies + bins.bin_of(cells.ordinals[index]) * (1 + scale.limbs);
    ++*sum;
    add_weight(sum + 1, scale, cells.weights[index]);
  }
}

void RadixSelect::narrow(Bins bins) {
  const Candidates& cells = bins.cells;
  const Word* const tallies = &tallies_[bins.first];
  const bool weighted = picks_->scale().limbs > 0;
  std::int64_t taken = 0;
  picks_->share_out(tallies, cells.picks, [&](std::int64_t bin, std::span<std::int64_t> picks) {
    if (bins.shift == 0) return picks_->set_found(picks, static_cast<Ordinal>(bins.least + bin));
    const auto total = static_cast<std::int64_t>(tallies[bin * picks_->tally_words()]);
    // Unless the bin has few of the cells, swapping every one costs less than a branch.
    const bool few = total < cells.total / 32;
    std::int64_t end = taken;
    for (std::int64_t index = taken; index < cells.size; ++index) {
      const bool in_bin = bins.bin_of(cells.ordinals[index]) == static_cast<Word>(bin);
      if (few && !in_bin) continue;
      std::swap(cells.ordinals[index], cells.ordinals[end]);
      if (weighted) std::swap(cells.weights[index], cells.weights[end]);
      end += in_bin ? 1 : 0;
    }
    add({cells.ordinals + taken, weighted ? cells.weights + taken : nullptr, end - taken, total, picks});
    taken = end;
  });
}

}  // namespace blockfold::detail::quantile
