#include <blockfold/detail/ranks/state_table.hpp>

#include <algorithm>
#include <utility>

namespace blockfold::detail {
namespace {

/// Copies `count` items of `width` bytes, which are the given steps apart.
void copy_items(std::size_t count, std::size_t width, const std::byte* from, std::size_t from_step,
                std::byte* to, std::size_t to_step) {
  if (from_step == width && to_step == width) {
    std::copy_n(from, count * width, to);
  } else {
    for (std::size_t item = 0; item < count; ++item)
      std::copy_n(from + item * from_step, width, to + item * to_step);
  }
}

}  // namespace

void include(DigitRanges& ranges, const DigitRanges& others) {
  for (std::size_t index = 0; index < ranges.size(); ++index) ranges[index].include(others[index]);
}

void StateTable::add_part(std::size_t offset, std::size_t bytes, MergeBytes merging, const void* context) {
  parts_.push_back({offset, bytes, merging, context, std::vector<std::byte>(rows_ * bytes)});
}

void StateTable::add_total(std::size_t offset, int digits) { totals_.push_back({offset, {rows_, digits}}); }

bool StateTable::try_put(std::size_t row, const void* state) {
  const auto* const bytes = static_cast<const std::byte*>(state);
  put_parts(row, 1, bytes);
  return std::ranges::all_of(totals_,
                             [&](Total& total) { return total.digits.try_put(row, bytes + total.offset); });
}

void StateTable::put(std::size_t first, std::size_t count, const void* states) {
  const auto* const bytes = static_cast<const std::byte*>(states);
  put_parts(first, count, bytes);
  for (auto& [offset, digits] : totals_) {
    for (std::size_t row = 0; row < count; ++row)
      digits.put(first + row, bytes + row * state_bytes_ + offset);
  }
}

void StateTable::put_parts(std::size_t first, std::size_t count, const std::byte* states) {
  for (Part& part : parts_) {
    copy_items(count, part.width, states + part.offset, state_bytes_, part.bytes.data() + first * part.width,
               part.width);
  }
}

void StateTable::get(std::size_t first, std::size_t count, void* states) const {
  auto* const bytes = static_cast<std::byte*>(states);
  for (const Part& part : parts_) {
    copy_items(count, part.width, part.bytes.data() + first * part.width, part.width, bytes + part.offset,
               state_bytes_);
  }
  for (const auto& [offset, digits] : totals_) {
    for (std::size_t row = 0; row < count; ++row)
      digits.get(first + row, bytes + row * state_bytes_ + offset);
  }
}

DigitRanges StateTable::digits_in_use() const {
  DigitRanges used;
  for (std::size_t index = 0; index < totals_.size(); ++index)
    used[index % used.size()].include(totals_[index].digits.in_use());
  return used;
}

std::vector<Column> StateTable::columns(const DigitRanges& used) {
  std::vector<Column> all;
  all.reserve(parts_.size() + totals_.size());
  for (Part& part : parts_) all.push_back({part.bytes.data(), part.width, part.merge, part.context});
  for (std::size_t index = 0; index < totals_.size(); ++index) {
    totals_[index].digits.make_room(used[index % used.size()]);
    totals_[index].digits.list_columns(all);
  }
  return all;
}

void StateTable::merge(StateTable later) {
  DigitRanges used = digits_in_use();
  include(used, later.digits_in_use());
  const std::vector<Column> ours = columns(used);
  const std::vector<Column> theirs = later.columns(used);
  for (std::size_t index = 0; index < ours.size(); ++index)
    ours[index].merge(ours[index].context, ours[index].first, theirs[index].first, rows_);
  for (std::size_t index = 0; index < parts_.size(); ++index)
    parts_[index].bytes = std::move(later.parts_[index].bytes);
  totals_ = std::move(later.totals_);
}

}  // namespace blockfold::detail
