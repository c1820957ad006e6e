#include <blockfold/detail/diagnostics/tally.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <deque>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/diagnostics/terms.hpp>
#include <blockfold/detail/ranks/collective.hpp>

namespace blockfold::detail::diagnostics {
namespace {

constexpr int most_words = place_axes + 3 * most_axes;

/// Tallies that are larger than this together go one by one, each in as many messages as it needs.
constexpr std::size_t most_joined_bytes = std::size_t{64} << 20U;

bool is_better_place(const Word* a, const Word* b, int width) {
  for (int at = place_axes; at < width; at += 3) {
    const Word order = Middle{a[at], a[at + 1]}.compared_with({b[at], b[at + 1]});
    if (order != 0) return order < 0;
  }
  return std::pair(a[place_block], a[place_owner]) < std::pair(b[place_block], b[place_owner]);
}

void merge_words(const void* context, const std::byte* earlier, std::byte* later, std::size_t count) {
  const auto& rules = *static_cast<const WordRules*>(context);
  const std::size_t bytes = rules.width * sizeof(Word);
  Word states[2][most_words];
  for (; count > 0; --count, earlier += bytes, later += bytes) {
    std::memcpy(states[0], earlier, bytes);
    std::memcpy(states[1], later, bytes);
    rules.merge(states[0], states[1]);
    std::memcpy(later, states[0], bytes);
  }
}

struct MergeRanges {
  static void merge(DigitRanges& all, const DigitRanges& later) { include(all, later); }
};

void agree_on(const Transport& transport, DigitRanges& ranges, const Failure& failure, Signature signature) {
  static constexpr MergeRanges merger;
  merge_states(transport, std::as_writable_bytes(std::span(&ranges, 1)), sizeof ranges,
               merge_bytes<MergeRanges, DigitRanges>, &merger, failure, signature);
}

/// Columns of different lengths, which cross the ranks as one state.
struct Message {
  std::vector<Column> columns;
  std::vector<std::size_t> rows;

  std::span<std::byte> bytes_of(std::size_t index) const {
    return {columns[index].first, rows[index] * columns[index].width};
  }

  static void merge(const void* context, const std::byte* earlier, std::byte* later, std::size_t /*one*/) {
    const auto& message = *static_cast<const Message*>(context);
    std::size_t offset = 0;
    for (std::size_t index = 0; index < message.columns.size(); offset += message.bytes_of(index++).size()) {
      const Column& column = message.columns[index];
      column.merge(column.context, earlier + offset, later + offset, message.rows[index]);
    }
  }

  void send(const Transport& transport) const {
    std::size_t size = 0;
    for (std::size_t index = 0; index < columns.size(); ++index) size += bytes_of(index).size();
    if (size == 0 || size > most_joined_bytes) {
      for (std::size_t index = 0; index < columns.size(); ++index)
        merge_states(transport, bytes_of(index), columns[index].width, columns[index].merge,
                     columns[index].context, {});
      return;
    }
    std::vector<std::byte> joined;
    joined.reserve(size);
    for (std::size_t index = 0; index < columns.size(); ++index)
      joined.insert(joined.end(), bytes_of(index).begin(), bytes_of(index).end());
    merge_states(transport, joined, size, merge, this, {});
    const std::byte* next = joined.data();
    for (std::size_t index = 0; index < columns.size(); next += bytes_of(index++).size())
      std::copy_n(next, bytes_of(index).size(), columns[index].first);
  }
};

}  // namespace

WordRules::WordRules(const Plan& plan, const Leaf& leaf)
    : adds(leaf.kind == Leaf::Kind::count || leaf.kind == Leaf::Kind::hash), width(plan.words_of(leaf)) {}

void WordRules::merge(Word* state, const Word* other) const {
  if (adds) {
    for (int word = 0; word < width; ++word)
      state[word] = static_cast<Word>(static_cast<std::uint64_t>(state[word]) +
                                      static_cast<std::uint64_t>(other[word]));
  } else if (other[0] < state[0] || (other[0] == state[0] && width > 1 && other[0] != no_score &&
                                     is_better_place(other, state, width))) {
    std::copy_n(other, width, state);
  }
}

void describe_place(Word* state, Word score, const Plan& plan, int owner, const Patch& patch,
                    std::int64_t offset) {
  state[0] = score;
  state[place_owner] = owner;
  state[place_block] = patch.block;
  state[place_level] = patch.level;
  state += place_axes;
  for (int axis = 0; axis < patch.rank; ++axis) {
    const Line& line = patch.lines[axis];
    const std::int64_t index = line.index_at(offset);
    *state++ = middle_of(line, index, plan.layout.coordinates[axis].is_staggered).halves;
    *state++ = line.ratio;
    *state++ = bits_of(line.position(index));
  }
}

Tally::Tally(const Plan& plan, const Leaf& leaf) {
  if (leaf.is_total()) {
    with_total(leaf, [&](const auto& zero) { totals = PackedTotals(plan.outputs_of(leaf), zero.size); });
  } else {
    const WordRules rules(plan, leaf);
    words.assign(plan.outputs_of(leaf) * rules.width, rules.identity());
  }
}

void merge_across(const Transport& transport, const Plan& plan, std::span<const int> leaves,
                  std::vector<Tally>& tallies, const Failure& failure, Signature signature) {
  // Totals share the ranges in turn. Those of different degrees number their digits from different bits.
  const auto range_of = [&](DigitRanges& ranges, int leaf) -> DigitRange& {
    const int degree =
        with_terms(plan.leaves[leaf].kind, [](auto of) { return decltype(of)::Terms::degree; });
    return ranges[degree == 3 ? leaf % 4 : degree == 2 ? 4 + leaf % 14 : 18 + leaf % 14];
  };
  DigitRanges ranges;
  for (const int leaf : leaves) {
    if (!failure && plan.leaves[leaf].is_total())
      range_of(ranges, leaf).include(tallies[leaf].totals.in_use());
  }
  agree_on(transport, ranges, failure, signature);

  Message message;
  std::deque<WordRules> rules;
  for (const int leaf : leaves) {
    Tally& tally = tallies[leaf];
    if (plan.leaves[leaf].is_total()) {
      tally.totals.make_room(range_of(ranges, leaf));
      tally.totals.list_columns(message.columns);
    } else {
      const WordRules& own = rules.emplace_back(plan, plan.leaves[leaf]);
      message.columns.push_back(
          {reinterpret_cast<std::byte*>(tally.words.data()), own.width * sizeof(Word), merge_words, &own});
    }
    message.rows.resize(message.columns.size(), plan.outputs_of(plan.leaves[leaf]));
  }
  message.send(transport);
}

void report_failure(const Transport& transport, const Failure& failure) {
  DigitRanges ranges;
  Failure ignored;
  ignored.attempt(Failure::unknown_rank, [&] { agree_on(transport, ranges, failure, {}); });
}

}  // namespace blockfold::detail::diagnostics
