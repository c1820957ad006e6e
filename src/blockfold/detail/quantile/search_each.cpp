#include <algorithm>
#include <span>
#include <vector>

#include <blockfold/detail/quantile/radix_select.hpp>
#include <blockfold/detail/quantile/search.hpp>

namespace blockfold::detail::quantile {

void search_each(const Request& request, const GroupReader& reader, std::int64_t first, std::int64_t end,
                 Answers& answers) {
  std::vector<Sample> samples(reader.most_cells);
  std::vector<Ordinal> ordinals(reader.most_cells);
  std::vector<Word> weights(reader.most_cells);
  std::vector<std::int64_t> open;
  const Peers alone;
  Picks picks(request, 1);
  RadixSelect select(picks, alone);
  for (std::int64_t group = first; group < end; ++group) {
    std::int64_t count = 0;
    bool ordinary = true;
    Word least = infinite_weight;
    Word greatest = 0;
    for (const Sample& cell : std::span(samples.data(), reader.read(reader.source, group, samples.data()))) {
      if (cell.group < 0) continue;
      if (is_negative(cell.weight)) fail_on_weight(request, cell.weight);
      ordinary = ordinary && is_ordinary(cell.weight);
      if (cell.weight != 0) {
        least = std::min(least, cell.weight);
        greatest = std::max(greatest, cell.weight);
      }
      ordinals[count] = cell.ordinal;
      weights[count++] = cell.weight;
    }
    answers.counts[group] = count;
    if (!ordinary || greatest == 0) continue;

    Word total[1 + WeightScale::most_limbs];
    total[0] = count;
    if (request.weighted) {
      picks.set_scale(scale_between(exponent_of(least), exponent_of(greatest)));
      std::fill_n(total + 1, picks.scale().limbs, 0);
      for (const Word weight : std::span(weights.data(), count)) add_weight(total + 1, picks.scale(), weight);
    }
    open.clear();
    picks.aim(0, total, open);
    select.add({ordinals.data(), weights.data(), count, count, open});
    select.run();
    picks.finish(0, count, &answers.values[group * request.shares.size()]);
  }
}

}  // namespace blockfold::detail::quantile
