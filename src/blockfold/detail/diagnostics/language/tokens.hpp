#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <blockfold/detail/diagnostics/language/syntax.hpp>

namespace blockfold::detail::diagnostics {

struct Token {
  /// `and`, `or` and `not` are symbols, unless they are in backquotes.
  enum class Kind : std::uint8_t { number, name, symbol, end };

  Kind kind;
  std::size_t begin;
  std::size_t end;
  // NOLINTNEXTLINE(readability-redundant-member-init): lets a braced list omit it.
  std::string text{};
  double number = 0;

  bool is(std::string_view symbol) const { return kind == Kind::symbol && text == symbol; }
};

/// Whether a name needs no backquotes.
bool is_identifier(std::string_view name);

/// Converts UTF-16 that begins with a byte-order mark, and leaves any other text as it is.
std::string as_utf8(std::string_view text);

/// Removes the first line from the text, and returns it with no byte-order mark and no line ending. A name in
/// backquotes may have line endings of its own.
std::string_view take_line(std::string_view& text);

/// The tokens of the definition's line. The last is an `end`.
std::vector<Token> tokens_of(const Definition& definition);

}  // namespace blockfold::detail::diagnostics
