#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <blockfold/detail/quantile/tally.hpp>

namespace blockfold::detail::quantile {

/// The cells that the quantiles are made from: one for each share if there are weights, and otherwise two
/// neighbours. A pick is the least cell at which the cumulative weight, or count, reaches what it needs.
class Picks {
 public:
  Picks(const Request& request, std::int64_t groups);

  /// Makes room for needs at this scale, and forgets those that it had.
  void set_scale(const WeightScale& scale);
  const WeightScale& scale() const { return scale_; }
  int tally_words() const { return 1 + scale_.limbs; }

  /// Sets the needs of a group from its total tally, and appends to `open` those of its picks that have not
  /// been found, least need first. Returns false if the group has no cells, or no weight.
  bool aim(std::int64_t group, const Word* total, std::vector<std::int64_t>& open);

  /// Calls `visit(slot, picks)` for each slot that some of the picks fall in, once their needs count from its
  /// start. The picks are in order of need, and the tallies together meet them all.
  template <class Visit>
  void share_out(const Word* tallies, std::span<std::int64_t> picks, const Visit& visit) {
    const int words = need_words();
    Word reached[WeightScale::most_limbs];
    std::fill_n(reached, words, 0);
    const Word* amount = tallies + (request_->weighted ? 1 : 0);
    for (std::int64_t slot = 0; !picks.empty(); ++slot, amount += tally_words()) {
      add_words(reached, amount, words);
      std::size_t count = 0;
      for (; count < picks.size() && !is_less(reached, need(picks[count]), words); ++count) {
        add_words(need(picks[count]), amount, words);
        subtract_words(need(picks[count]), reached, words);
      }
      if (count > 0) visit(slot, picks.first(count));
      picks = picks.subspan(count);
    }
  }

  void set_found(std::span<const std::int64_t> picks, Ordinal ordinal);

  /// Writes the quantiles of a group of `count` cells whose picks have all been found, and forgets those.
  void finish(std::int64_t group, std::int64_t count, double* values);

 private:
  int need_words() const { return std::max(scale_.limbs, 1); }
  Word* need(std::int64_t pick) { return &needs_[pick * need_words()]; }

  const Request* request_;
  std::int64_t per_group_;
  WeightScale scale_;
  std::vector<Word> needs_;
  std::vector<Ordinal> ordinals_;
  std::vector<char> found_;
};

[[noreturn]] void fail_on_weight(const Request& request, Word negative);

}  // namespace blockfold::detail::quantile
