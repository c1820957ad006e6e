#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include <blockfold/detail/support/text.hpp>

// For programs that report on names from a file or a user.

namespace blockfold {
namespace detail {

inline std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == b[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace detail

/// Returns "; did you mean NAME?" for the one of the `known` names that is fewest edits from `name`. It
/// returns an empty string if none is near.
inline std::string suggest_nearest(const std::string& name, const std::vector<std::string>& known) {
  const auto distance = [&](const std::string& other) { return detail::edit_distance(name, other); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest == known.end() || 2 * distance(*nearest) > name.size()) return "";
  return "; did you mean " + *nearest + "?";
}

/// Returns `text` with "\xNN" in place of each byte that could steer a terminal or is not UTF-8.
inline std::string printable(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string safe;
  while (!text.empty()) {
    const std::size_t length = detail::printable_length(text);
    const auto byte = static_cast<unsigned char>(text[0]);
    safe += length > 0 ? std::string(text.substr(0, length))
                       : std::string{'\\', 'x', digits[byte / 16], digits[byte % 16]};
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return safe;
}

}  // namespace blockfold
