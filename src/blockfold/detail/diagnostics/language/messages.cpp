#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/diagnostics/language/syntax.hpp>
#include <blockfold/detail/diagnostics/language/tokens.hpp>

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

char lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter;
}

/// An edit is an insertion, a deletion, a change or a swap of neighbours. Case counts for nothing.
std::size_t edits_between(std::string_view a, std::string_view b) {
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
  const std::string* nearest = nullptr;
  std::size_t fewest = name.size() / 2 + 1;
  for (const std::string& other : known) {
    if (std::max(name.size(), other.size()) > 4 * reach) continue;
    const std::size_t edits = edits_between(name, other);
    if (edits >= fewest) continue;
    fewest = edits;
    nearest = &other;
  }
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
