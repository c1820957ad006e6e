#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <vector>

#include <blockfold/detail/formats/quantity/digits.hpp>
#include <blockfold/detail/ranks/collective.hpp>
#include <blockfold/detail/reducer/cell_hash.hpp>

namespace blockfold::formats::detail {
namespace {

namespace hash = blockfold::detail::hash;

/// Leading indices of zero change no hash, so one rank serves every field.
struct DigestSum {
  using state_type = Digest<most_hashed_axes>;

  static void merge(state_type& digest, const state_type& later) { digest += later; }
};

/// The first of the piece's values are the bits of the integers, and the rest are conditions.
void add_piece(DigestSum::state_type& digest, const Piece& piece) {
  const auto rank = static_cast<int>(piece.lines.size());
  const std::int64_t length = piece.lines.back().cells;
  for (std::int64_t row = 0, cells = piece.size(); row < cells; row += length) {
    GlobalCell<most_hashed_axes> cell{.level = piece.level};
    for (int axis = 0; axis < rank; ++axis)
      cell.index[most_hashed_axes - rank + axis] = piece.index(row, axis);
    for (std::int64_t at = row; at < row + length; ++at, ++cell.index[most_hashed_axes - 1]) {
      if (piece.counts(at) &&
          std::ranges::all_of(piece.values.subspan(1), [at](const double* met) { return met[at] != 0; }))
        hash::add_at(digest, cell,
                     hash::mix(std::bit_cast<std::uint64_t>(piece.values[0][at]) ^ hash::key_of(cell)));
    }
  }
}

}  // namespace

std::string fingerprint_of_integers(const Subject& subject) {
  const auto bits = [](const Computation& cells) {
    std::memcpy(cells.room, cells.column->integers.data(), cells.batch.size * sizeof(double));
    return cells.room;
  };
  Supply supply = subject.supply();
  std::vector<int> variables{static_cast<int>(supply.variables.size())};
  supply.variables.push_back({"the bits", supply.model, bits});
  for (const std::string& condition : subject.conditions()) {
    const auto found = std::ranges::find_if(
        supply.variables, [&](const Variable& one) { return DiagnosticText::quote(one.name) == condition; });
    if (found == supply.variables.end())
      subject.source().refuse(
          "the fingerprint of integers takes only conditions that compare a field with a number");
    variables.push_back(static_cast<int>(found - supply.variables.begin()));
  }

  const Feed feed(subject.source(), supply, subject.options());
  const Ranks& ranks = subject.source().ranks();
  std::vector<DigestSum::state_type> digests(feed.workers());
  ranks.together([&] {
    feed.pass(variables, [&](int worker, const Piece& piece) { add_piece(digests[worker], piece); });
  });
  DigestSum::state_type all;
  for (const auto& digest : digests) all += digest;
  if (const DigestSum sum; ranks.size() > 1) {
    blockfold::detail::merge_state(*transport_of(ranks), std::as_writable_bytes(std::span(&all, 1)),
                                   blockfold::detail::merge_bytes<DigestSum>, &sum, {}, {});
  }
  std::vector<std::uint64_t> words{all.words[0], all.words[1]};
  words.insert(words.end(), std::end(all.words) - subject.grid().rank(), std::end(all.words));
  return blockfold::detail::describe_words(words);
}

}  // namespace blockfold::formats::detail
