#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <blockfold/detail/support/spelling.hpp>
#include <blockfold/detail/support/text.hpp>

// For programs that report on names from a file or a user.

namespace blockfold {

/// Returns "; did you mean NAME?" for the one of the `known` names that is fewest edits from `name`. It
/// returns an empty string if none is near.
inline std::string suggest_nearest(const std::string& name, const std::vector<std::string>& known) {
  const std::string* nearest = detail::nearest_name(name, known);
  return nearest != nullptr ? "; did you mean " + *nearest + "?" : "";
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
