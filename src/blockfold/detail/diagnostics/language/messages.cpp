#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/diagnostics/language/syntax.hpp>
#include <blockfold/detail/diagnostics/language/tokens.hpp>
#include <blockfold/detail/support/spelling.hpp>

namespace blockfold::detail::diagnostics {
namespace {

/// How many bytes of a long line are shown on each side of the caret.
constexpr std::size_t reach = 70;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

std::size_t start_of_character(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && continues_character(text[at])) --at;
  return std::min(at, text.size());
}

std::string printable(std::string_view text) {
  std::string shown(text);
  for (char& byte : shown) {
    if (static_cast<unsigned char>(byte) < ' ' || byte == '\x7f') byte = byte == '\t' ? ' ' : '?';
  }
  return shown;
}

}  // namespace

void Definition::refuse(std::size_t at, const std::string& problem) const {
  const std::string_view text = line;
  at = start_of_character(text, at);
  const std::size_t begin = at > reach ? start_of_character(text, at - reach) : 0;
  const std::size_t end = start_of_character(text, at + reach);
  const std::string before = (begin > 0 ? "  ..." : "  ") + printable(text.substr(begin, at - begin));
  const std::size_t columns = before.size() - std::ranges::count_if(before, continues_character);
  fail("Diagnostics", where + ": " + problem + "\n" + before + printable(text.substr(at, end - at)) +
                          (end < text.size() ? "...\n" : "\n") + std::string(columns, ' ') + "^");
}

std::string show(std::string_view name) {
  const std::size_t end = start_of_character(name, reach);
  const std::string shown = printable(name.substr(0, end)) + (end < name.size() ? "..." : "");
  return is_identifier(name) ? shown : "`" + shown + "`";
}

std::string suggest(std::string_view name, std::span<const std::string> known) {
  const std::string* nearest = nearest_name(name, known);
  return nearest != nullptr ? "; did you mean " + show(*nearest) + "?" : "";
}

std::string no_result(std::string_view name, std::span<const std::string> results) {
  // A similar name may be a coincidence, so the advice is given in any case.
  const std::string guess = suggest(name, results);
  return "there is no result " + show(name) + (guess.empty() ? "." : guess) +
         " A variable or a derived field is not a result, so reduce it in a line of its own, as in m = "
         "mean(" +
         show(name) + ")";
}

}  // namespace blockfold::detail::diagnostics
