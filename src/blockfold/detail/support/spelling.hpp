#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Finds the name that was probably meant.

namespace blockfold::detail {

/// An edit is an insertion, a deletion, a change or a swap of neighbours. Case counts for nothing.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower_case = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter; };
  std::vector<std::size_t> rows[3];
  for (std::size_t i = 0; i <= a.size(); ++i) {
    std::rotate(rows, rows + 2, rows + 3);
    rows[0].assign(b.size() + 1, i);
    for (std::size_t j = 1; j <= b.size(); ++j) {
      std::size_t& edits = rows[0][j] = rows[0][j - 1] + 1;
      if (i == 0) continue;
      const std::size_t change = lower_case(a[i - 1]) == lower_case(b[j - 1]) ? 0 : 1;
      edits = std::min({edits, rows[1][j] + 1, rows[1][j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        edits = std::min(edits, rows[2][j - 2] + 1);
    }
  }
  return rows[0].back();
}

/// The first of the `known` names that is fewest edits from `name`, or null if more than half of `name` would
/// have to change.
inline const std::string* nearest_name(std::string_view name, std::span<const std::string> known) {
  // The distance takes quadratic time, and a file can hold names of any length.
  constexpr std::size_t longest = 280;
  const std::string* nearest = nullptr;
  std::size_t fewest = name.size() / 2 + 1;
  for (const std::string& other : known) {
    if (std::max(name.size(), other.size()) > longest) continue;
    const std::size_t edits = edit_distance(name, other);
    if (edits >= fewest) continue;
    fewest = edits;
    nearest = &other;
  }
  return nearest;
}

}  // namespace blockfold::detail
