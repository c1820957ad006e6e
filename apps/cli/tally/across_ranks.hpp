#pragma once

#include <cstddef>

#include <functional>
#include <span>
#include <string>
#include <type_traits>

#include <blockfold/core/ranks.hpp>
#include <blockfold/detail/grouping/agreement.hpp>

namespace cli {

/// Leaves every rank with all the ranks' items, each combined by `merge(item, later)`.
template <class T, class Merge>
void merge_across(const blockfold::Ranks& ranks, std::span<T> items, const Merge& merge) {
  static_assert(std::is_trivially_copyable_v<T>);
  if (ranks.size() == 1) return;
  struct Merger {
    const Merge& merge;
  };
  const Merger merger{merge};
  blockfold::detail::Failure failure{};
  merge_states(*transport_of(ranks), std::as_writable_bytes(items), sizeof(T),
               blockfold::detail::merge_bytes<Merger, T>, &merger, failure);
  failure.throw_if_any();
}

inline bool is_same_on_all(const blockfold::Ranks& ranks, const std::string& text) {
  struct Print {
    std::size_t hash;
    bool same;
  } print{std::hash<std::string>()(text), true};
  merge_across(ranks, std::span(&print, 1), [](Print& all, const Print& later) {
    all.same = all.same && later.same && all.hash == later.hash;
  });
  return print.same;
}

}  // namespace cli
