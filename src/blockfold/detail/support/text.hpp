#pragma once

#include <cstddef>
#include <string_view>

namespace blockfold::detail {

/// How many bytes the character at the front has, or 0 if it is not UTF-8 or could steer a terminal: a
/// control character, a line separator, or one that reverses the direction of writing.
inline std::size_t printable_length(std::string_view text) {
  const auto byte = [&](std::size_t at) {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U;
  };
  if (byte(0) < 0x80) return byte(0) >= ' ' && byte(0) != 0x7f ? 1 : 0;
  const std::size_t length = byte(0) < 0xe0 ? 2 : byte(0) < 0xf0 ? 3 : 4;
  unsigned code = byte(0) & (0x7fU >> length);
  for (std::size_t at = 1; at < length; ++at) {
    if ((byte(at) & 0xc0U) != 0x80) return 0;
    code = code << 6U | (byte(at) & 0x3fU);
  }
  const auto within = [&](unsigned first, unsigned last) { return code >= first && code <= last; };
  const bool valid = byte(0) >= 0xc0 && byte(0) < 0xf8 &&
                     within(length == 2   ? 0xa0
                            : length == 3 ? 0x800
                                          : 0x10000,
                            0x10ffff) &&
                     !within(0xd800, 0xdfff) && !within(0xfffe, 0xffff);
  return valid && !within(0x2028, 0x202e) && !within(0x2066, 0x2069) ? length : 0;
}

inline bool is_printable(std::string_view text) {
  while (!text.empty() && printable_length(text) > 0) text.remove_prefix(printable_length(text));
  return text.empty();
}

}  // namespace blockfold::detail
