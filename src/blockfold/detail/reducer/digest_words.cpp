#include <blockfold/detail/reducer/digest_words.hpp>

#include <bit>
#include <cstddef>
#include <utility>

#include <blockfold/core/error.hpp>

namespace blockfold::detail {
namespace {

constexpr std::string_view hexadecimal = "0123456789abcdef";
constexpr std::size_t word_digits = 16;

/// Modulo 2^64. An odd number is its own inverse to three bits, and each of Newton's steps doubles that.
std::uint64_t inverse_of(std::uint64_t odd) {
  std::uint64_t inverse = odd;
  for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  return inverse;
}

}  // namespace

std::string describe_words(std::span<const std::uint64_t> words) {
  std::string text;
  for (const std::uint64_t word : words) {
    if (!text.empty()) text += '-';
    for (std::size_t digit = word_digits; digit-- > 0;) text += hexadecimal[word >> (4 * digit) & 15U];
  }
  return text;
}

void parse_words(std::string_view text, std::span<std::uint64_t> words) {
  for (std::size_t at = 0; at < text.size() && at / (word_digits + 1) < words.size(); ++at) {
    std::uint64_t& word = words[at / (word_digits + 1)];
    if (at % (word_digits + 1) < word_digits) word = word << 4U | (hexadecimal.find(text[at]) & 15U);
  }
  if (describe_words(words) != text) {
    fail("Digest::parse", '"' + std::string(text) + "\" is not " + std::to_string(words.size()) +
                              " words of 16 hexadecimal digits in lower case, with hyphens between them");
  }
}

bool solve_for_cell(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b, std::int64_t limit,
                    std::span<std::int64_t> place) {
  if (limit < 1) fail("differing_cell", "the limit must be positive, but is " + std::to_string(limit));
  // If one cell's hash has changed by this, each other word has changed by this times an index.
  const std::uint64_t change = b[0] - a[0];
  if (change == 0) return false;
  // Each factor of two in the change has pushed one of the index's upper bits out of the word.
  const auto lost = static_cast<unsigned>(std::countr_zero(change));
  if (std::cmp_greater(limit, std::uint64_t{1} << (63 - lost))) return false;
  const std::uint64_t inverse = inverse_of(change >> lost);
  for (std::size_t word = 1; word < a.size(); ++word) {
    const std::uint64_t moment = b[word] - a[word];
    const std::int64_t index = static_cast<std::int64_t>(moment * inverse) >> lost;
    const std::int64_t bound = word == 1 ? std::int64_t{1} << 31 : limit;
    if (static_cast<std::uint64_t>(index) * change != moment || index < -bound || index >= bound)
      return false;
    place[word - 1] = index;
  }
  return true;
}

}  // namespace blockfold::detail
