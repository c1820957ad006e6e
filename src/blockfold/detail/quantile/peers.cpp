#include <blockfold/detail/quantile/peers.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>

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

}  // namespace

void Peers::sum(std::span<Word> tallies, int tally_words) const {
  if (alone()) return;
  merge_states(*transport_, std::as_writable_bytes(tallies), tally_words * sizeof(Word), add_tallies,
               &tally_words, failure_);
}

void Peers::maximise(std::span<Word> words) const {
  if (alone()) return;
  const Greatest greatest;
  merge_states(*transport_, std::as_writable_bytes(words), sizeof(Word), merge_bytes<Greatest>, &greatest,
               failure_);
}

std::int64_t Peers::gather(std::vector<Sample>& samples) const {
  if (alone()) return 0;
  check_agreement(*transport_, failure_);
  std::vector<std::int64_t> numbers;
  numbers.reserve(3 * samples.size());
  for (const Sample& sample : samples)
    numbers.insert(numbers.end(), {sample.ordinal, static_cast<std::int64_t>(sample.weight), sample.group});
  std::vector<int> counts;
  numbers = transport_->gather_all(numbers, counts);
  samples.clear();
  for (std::size_t at = 0; at < numbers.size(); at += 3)
    samples.push_back({numbers[at], static_cast<Word>(numbers[at + 1]), numbers[at + 2]});
  return std::accumulate(counts.begin(), counts.begin() + transport_->rank(), std::int64_t{0}) / 3;
}

}  // namespace blockfold::detail::quantile
