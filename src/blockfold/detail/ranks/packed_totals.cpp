#include <blockfold/detail/ranks/packed_totals.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace blockfold::detail {
namespace {

using Word = std::uint32_t;

/// What extends an integer whose highest word this is.
Word sign_of(Word highest) { return highest >> 31U != 0 ? ~Word{0} : 0; }

DigitRange between(int begin, int end, bool special) {
  if (begin >= end) return {.special = special};
  return {static_cast<std::int16_t>(begin), static_cast<std::int16_t>(end), special};
}

/// An integer in two's complement, whose first word is digit `begin`.
struct Integer {
  const Word* words;
  int begin;
  int end;

  Integer trimmed() const {
    Integer rest = *this;
    for (; rest.begin < rest.end && *rest.words == 0; ++rest.begin) ++rest.words;
    while (rest.end - rest.begin > 1 && rest.at(rest.end - 1) == sign_of(rest.at(rest.end - 2))) --rest.end;
    return rest;
  }

  /// The range must hold it.
  void store(Word* into, const DigitRange& range) const {
    const Word sign = begin < end ? sign_of(at(end - 1)) : 0;
    for (int digit = range.begin; digit < range.end; ++digit)
      *into++ = digit < begin ? 0 : digit < end ? at(digit) : sign;
  }

  Word at(int digit) const { return words[digit - begin]; }
};

/// An accumulator's digits with their carries passed on. The accumulator's members are its digits, the
/// `unsigned` that notes special terms, and another that may be zero if no digit exceeds 2^32.
class Carried {
 public:
  Carried(const void* accumulator, int size) {
    const auto* const digits = static_cast<const std::int64_t*>(accumulator);
    std::memcpy(&special, digits + size, sizeof special);
    int begin = 0;
    int end = size;
    while (begin < end && digits[begin] == 0) ++begin;
    while (begin < end && digits[end - 1] == 0) --end;
    // The highest digit has up to two words.
    end = std::min(end + 1, size);
    std::int64_t carry = 0;
    for (int digit = begin; digit < end; ++digit) {
      carry += digits[digit];
      words_[digit - begin] = static_cast<Word>(carry);
      carry >>= 32;
    }
    integer = Integer{words_, begin, end}.trimmed();
  }

  DigitRange range() const { return between(integer.begin, integer.end, special != 0); }

  Integer integer{};
  unsigned special = 0;

 private:
  Word words_[PackedTotals::most_digits];
};

void add_integers(const void* range, const std::byte* earlier, std::byte* later, std::size_t count) {
  const int words = static_cast<const DigitRange*>(range)->size();
  for (; count > 0; --count) {
    std::uint64_t carry = 0;
    for (int word = 0; word < words; ++word, earlier += sizeof(Word), later += sizeof(Word)) {
      Word left = 0;
      Word right = 0;
      std::memcpy(&left, earlier, sizeof left);
      std::memcpy(&right, later, sizeof right);
      carry += std::uint64_t{left} + right;
      right = static_cast<Word>(carry);
      std::memcpy(later, &right, sizeof right);
      carry >>= 32U;
    }
  }
}

void join_specials(const void* /*context*/, const std::byte* earlier, std::byte* later, std::size_t count) {
  for (std::size_t row = 0; row < count; ++row) later[row] |= earlier[row];
}

}  // namespace

void DigitRange::include(const DigitRange& other) {
  special = special || other.special;
  if (other.size() == 0) return;
  const bool none = size() == 0;
  begin = none ? other.begin : std::min(begin, other.begin);
  end = none ? other.end : std::max(end, other.end);
}

bool PackedTotals::try_put(std::size_t row, const void* accumulator) {
  const Carried total(accumulator, digits_);
  DigitRange needed = range_;
  needed.include(total.range());
  if (needed != range_) return false;
  total.integer.store(words_.data() + row * range_.size(), range_);
  if (range_.special) specials_[row] = static_cast<std::uint8_t>(total.special);
  return true;
}

void PackedTotals::put(std::size_t row, const void* accumulator) {
  if (try_put(row, accumulator)) return;
  DigitRange needed = range_;
  needed.include(Carried(accumulator, digits_).range());
  // Each change copies the table, so a range that grows does so by a share of its size.
  const int slack = range_.size() / 4;
  set_range(between(needed.begin < range_.begin ? std::max(needed.begin - slack, 0) : needed.begin,
                    needed.end > range_.end ? std::min(needed.end + slack, digits_) : needed.end,
                    needed.special));
  try_put(row, accumulator);
}

void PackedTotals::get(std::size_t row, void* accumulator) const {
  auto* const digits = static_cast<std::int64_t*>(accumulator);
  const Integer total = Integer{words_.data() + row * range_.size(), range_.begin, range_.end}.trimmed();
  std::fill_n(digits, digits_, 0);
  for (int digit = total.begin; digit < total.end; ++digit) digits[digit] = total.at(digit);
  if (total.begin < total.end) digits[total.end - 1] = static_cast<std::int32_t>(total.at(total.end - 1));
  const unsigned rest[] = {range_.special ? specials_[row] : 0U, 0};
  std::memcpy(digits + digits_, rest, sizeof rest);
}

DigitRange PackedTotals::in_use() const {
  DigitRange used{.special = range_.special};
  for (std::size_t row = 0; row < rows_; ++row) {
    const Integer total = Integer{words_.data() + row * range_.size(), range_.begin, range_.end}.trimmed();
    used.include(between(total.begin, total.end, false));
  }
  return used;
}

void PackedTotals::make_room(const DigitRange& used) {
  // The highest digits of an accumulator are themselves spare.
  set_range(used.size() == 0 ? used : between(used.begin, std::min(used.end + 1, digits_), used.special));
}

void PackedTotals::list_columns(std::vector<Column>& columns) {
  if (range_.size() > 0) {
    columns.push_back(
        {reinterpret_cast<std::byte*>(words_.data()), range_.size() * sizeof(Word), add_integers, &range_});
  }
  if (range_.special) columns.push_back({reinterpret_cast<std::byte*>(specials_.data()), 1, join_specials});
}

void PackedTotals::set_range(const DigitRange& range) {
  if (range.special) specials_.resize(rows_);
  if (range.begin != range_.begin || range.end != range_.end) {
    std::vector<Word> words(rows_ * range.size());
    for (std::size_t row = 0; range_.size() > 0 && row < rows_; ++row) {
      Integer{words_.data() + row * range_.size(), range_.begin, range_.end}.store(
          words.data() + row * range.size(), range);
    }
    words_ = std::move(words);
  }
  range_ = range;
}

}  // namespace blockfold::detail
