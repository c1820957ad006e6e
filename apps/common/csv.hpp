#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace apps {

/// Text of one line as a field of CSV.
inline std::string csv_field(std::string letters) {
  // A spreadsheet would run these as a formula.
  if (const std::size_t first = letters.find_first_not_of(' ');
      first != std::string::npos && letters.find_first_of("=+-@") == first)
    letters.insert(0, 1, '\'');
  if (letters.find_first_of(",\";") == std::string::npos) return letters;
  std::string quoted = "\"";
  for (const char letter : letters) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

/// The fields of a line, with their quotes still on.
inline std::vector<std::string> csv_fields(std::string_view line) {
  std::vector<std::string> fields(1);
  bool is_quoted = false;
  for (const char letter : line) {
    if (letter == '"') is_quoted = !is_quoted;
    if (letter == ',' && !is_quoted) {
      fields.emplace_back();
    } else {
      fields.back() += letter;
    }
  }
  return fields;
}

}  // namespace apps
