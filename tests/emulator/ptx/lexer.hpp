#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include "emulator/fault.hpp"

namespace emulator {

/// Cuts PTX into words and single marks. A word keeps its dots, as in `ld.global.f64` and `%tid.x`.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) {}

  /// The text from the next token on.
  std::string_view rest() {
    for (;;) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
      if (!rest_.starts_with("//")) return rest_;
      skip_past('\n');
    }
  }

  /// Empty at the end of the text.
  std::string_view peek() {
    const std::string_view text = rest();
    std::size_t length = 0;
    while (length < text.size()) {
      const char letter = text[length];
      if (std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter == '%' || letter == '$') {
        ++length;
      } else if (text.substr(length).starts_with("::")) {
        length += 2;
      } else {
        break;
      }
    }
    return text.substr(0, std::max<std::size_t>(length, 1));
  }

  std::string_view next() {
    const std::string_view token = peek();
    if (token.empty()) throw Fault("the PTX ends too soon");
    rest_.remove_prefix(token.size());
    return token;
  }

  /// Takes the mark if it comes next.
  bool take(char mark) {
    if (!rest().starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char mark) {
    if (!take(mark)) throw Fault(std::string("expected '") + mark + "' before '" + std::string(peek()) + "'");
  }

  /// Returns the text before the mark.
  std::string_view skip_past(char mark) {
    const std::string_view skipped = rest_.substr(0, rest_.find(mark));
    rest_.remove_prefix(std::min(skipped.size() + 1, rest_.size()));
    return skipped;
  }

  /// After an opening brace, returns the text up to the brace that closes it.
  std::string_view skip_braces() {
    int depth = 1;
    const auto closes = [&](char letter) {
      return letter == '{' ? (++depth, false) : letter == '}' && --depth == 0;
    };
    const std::string_view inside(rest_.begin(), std::ranges::find_if(rest_, closes));
    rest_.remove_prefix(inside.size());
    expect('}');
    return inside;
  }

  bool at_number() { return !rest().empty() && (rest_[0] == '-' || std::isdigit(rest_[0]) != 0); }

  /// An integer, or the bits of a real number, which PTX writes as `0f` or `0d` and hexadecimal digits.
  std::uint64_t number() {
    const bool negative = take('-');
    std::string_view digits = next();
    const bool hexadecimal = digits.size() > 2 && digits[0] == '0' && std::isalpha(digits[1]) != 0;
    if (hexadecimal) digits.remove_prefix(2);
    if (digits.ends_with('U')) digits.remove_suffix(1);
    std::uint64_t value = 0;
    const char* const end = std::to_address(digits.end());
    if (std::from_chars(std::to_address(digits.begin()), end, value, hexadecimal ? 16 : 10).ptr != end) {
      throw Fault("'" + std::string(digits) + "' is not a number");
    }
    return negative ? -value : value;
  }

 private:
  std::string_view rest_;
};

}  // namespace emulator
