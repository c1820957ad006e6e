#include <blockfold/detail/quantile/peers.hpp>

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/quantile/tally.hpp>
#include <blockfold/detail/ranks/collective.hpp>

namespace blockfold::detail::quantile {
namespace {

struct Greatest {
  using state_type = Word;

  static void merge(Word& word, Word other) { word = std::max(word, other); }
};

void add_tallies(const void* tally_words, const std::byte* earlier, std::byte* later, std::size_t count) {
  const int words = *static_cast<const int*>(tally_words);
  const std::size_t bytes = words * sizeof(Word);
  for (; count > 0; --count, earlier += bytes, later += bytes) {
    Word sum[1 + WeightScale::most_limbs];
    Word term[1 + WeightScale::most_limbs];
    std::memcpy(sum, earlier, bytes);
    std::memcpy(term, later, bytes);
    add_words(sum, term, words);
    std::memcpy(later, sum, bytes);
  }
}

/// One round, which brings every rank's samples to all.
struct SampleGathering final : Rounds {
  /// Of each rank.
  std::vector<Word> counts;
  std::vector<int> words;
  std::span<Sample> all;
  bool issued = false;

  std::optional<Round> next() override {
    if (std::exchange(issued, true) || all.empty()) return {};
    return Round{std::as_writable_bytes(all), {}, words};
  }

  void merge(const std::byte* /*earlier*/, std::byte* /*later*/) noexcept override {}
};

}  // namespace

void Peers::sum(std::span<Word> tallies, int tally_words) const {
  if (alone()) return;
  const auto words = std::make_shared<const int>(tally_words);
  merge_in_turn(*transport_,
                {.column = {std::as_writable_bytes(tallies).data(), tally_words * sizeof(Word), add_tallies,
                            words.get()},
                 .rows = tallies.size() / tally_words,
                 .met = std::exchange(met_, true),
                 .failure = failure_},
                stages_);
  // The merges need it until then.
  then([words] {});
}

void Peers::maximise(std::span<Word> words) const {
  if (alone()) return;
  static constexpr Greatest greatest;
  merge_in_turn(
      *transport_,
      {.column = {std::as_writable_bytes(words).data(), sizeof(Word), merge_bytes<Greatest>, &greatest},
       .rows = words.size(),
       .met = std::exchange(met_, true),
       .failure = failure_},
      stages_);
}

void Peers::gather(std::vector<Sample>& samples, std::int64_t& first_own) const {
  first_own = 0;
  if (alone()) return;
  const auto gathering = std::make_shared<SampleGathering>();
  gathering->counts.resize(transport_->size());
  gathering->counts[transport_->rank()] = samples.size();
  sum(gathering->counts, 1);
  then([this, gathering, &samples, &first_own] {
    constexpr Word sample_words = sizeof(Sample) / sizeof(Word);
    const std::vector<Word>& counts = gathering->counts;
    const Word total = std::accumulate(counts.begin(), counts.end(), Word{0});
    if (total > std::numeric_limits<int>::max() / sample_words)
      fail("Quantile", "there are too many samples for one MPI message");
    for (const Word count : counts) gathering->words.push_back(static_cast<int>(count * sample_words));
    first_own = static_cast<std::int64_t>(
        std::accumulate(counts.begin(), counts.begin() + transport_->rank(), Word{0}));
    samples.insert(samples.begin(), first_own, Sample{});
    samples.resize(total);
    gathering->all = samples;
    stages_ != nullptr ? stages_->add(*transport_, *gathering) : transport_->run(*gathering, true);
  });
  // The round needs it until then.
  then([gathering] {});
}

}  // namespace blockfold::detail::quantile
