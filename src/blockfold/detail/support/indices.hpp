#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <utility>

namespace blockfold::detail {

/// The index of the first condition that holds, or else their number.
constexpr std::size_t first_of(std::initializer_list<bool> conditions) {
  std::size_t index = 0;
  while (index < conditions.size() && !conditions.begin()[index]) ++index;
  return index;
}

/// The indices at which `Chosen` is true.
template <bool... Chosen>
constexpr auto indices_where() {
  constexpr std::size_t count = (0U + ... + (Chosen ? 1U : 0U));
  constexpr auto indices = [] {
    std::array<std::size_t, count> found{};
    std::size_t index = 0;
    std::size_t size = 0;
    for (const bool chosen : {Chosen...}) {
      if (chosen) found[size++] = index;
      ++index;
    }
    return found;
  }();
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::index_sequence<indices[I]...>{};
  }(std::make_index_sequence<count>{});
}

}  // namespace blockfold::detail
