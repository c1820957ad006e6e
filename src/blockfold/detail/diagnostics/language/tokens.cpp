#include <blockfold/detail/diagnostics/language/tokens.hpp>

#include <algorithm>
#include <charconv>
#include <system_error>

namespace blockfold::detail::diagnostics {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

/// Text from a web page or a paper may have spaces that do not break, are thin or have no width.
constexpr std::string_view blanks[] = {" ", "\t", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89", "\xe2\x80\x8b"};

std::size_t after_blanks(std::string_view line, std::size_t at) {
  const auto is_next = [&](std::string_view blank) { return line.substr(at).starts_with(blank); };
  while (true) {
    const auto* const blank = std::ranges::find_if(blanks, is_next);
    if (blank == std::end(blanks)) return at;
    at += blank->size();
  }
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_word(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
         is_digit(letter);
}

bool is_keyword(std::string_view word) { return word == "and" || word == "or" || word == "not"; }

void append_utf8(std::string& text, unsigned code) {
  const unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((more > 0 ? 0xff80U >> more : 0) | code >> (6 * more));
  for (unsigned left = more; left-- > 0;) text += static_cast<char>(0x80U | (code >> (6 * left) & 0x3fU));
}

Token number_at(const Definition& definition, std::size_t begin) {
  const std::string& line = definition.line;
  Token token{Token::Kind::number, begin, begin};
  const auto [stop, error] = std::from_chars(line.data() + begin, line.data() + line.size(), token.number);
  token.end = stop - line.data();
  if (error == std::errc::result_out_of_range) definition.refuse(begin, "a double cannot hold this number");
  if (error != std::errc() || is_in_word(line[token.end]) || line[token.end] == '.')
    definition.refuse(begin,
                      "this is not a number; a product needs *, and a name like this needs backquotes");
  return token;
}

Token quoted_name_at(const Definition& definition, std::size_t begin) {
  const std::string& line = definition.line;
  Token token{Token::Kind::name, begin, begin + 1};
  for (; token.end < line.size(); ++token.end) {
    if (line[token.end] == '`') {
      ++token.end;
      if (line[token.end] != '`') return token;
    }
    token.text += line[token.end];
  }
  definition.refuse(begin, "this backquote is never closed");
}

Token symbol_at(const Definition& definition, std::size_t begin) {
  const std::string_view rest = std::string_view(definition.line).substr(begin);
  for (const std::string_view symbol :
       {"**", "<=", ">=", "==", "!=", "+", "-", "*", "/", "^", "<", ">", "=", "(", ")", "[", "]", ","}) {
    if (rest.starts_with(symbol))
      return {Token::Kind::symbol, begin, begin + symbol.size(), std::string(symbol == "**" ? "^" : symbol)};
  }
  const bool is_logic = rest[0] == '&' || rest[0] == '|' || rest[0] == '!' || rest[0] == '~';
  definition.refuse(begin, is_logic
                               ? "conditions are written with and, or and not"
                               : "this character means nothing here; a name that has it goes in backquotes");
}

Token token_at(const Definition& definition, std::size_t begin) {
  const std::string& line = definition.line;
  if (is_digit(line[begin]) || (line[begin] == '.' && is_digit(line[begin + 1])))
    return number_at(definition, begin);
  if (line[begin] == '`') return quoted_name_at(definition, begin);
  if (!is_in_word(line[begin])) return symbol_at(definition, begin);
  std::size_t end = begin;
  while (is_in_word(line[end])) ++end;
  const std::string word = line.substr(begin, end - begin);
  return {is_keyword(word) ? Token::Kind::symbol : Token::Kind::name, begin, end, word};
}

}  // namespace

bool is_identifier(std::string_view name) {
  return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_in_word) && !is_keyword(name);
}

std::string as_utf8(std::string_view text) {
  const bool is_little = text.starts_with("\xff\xfe");
  if (text.size() % 2 != 0 || (!is_little && !text.starts_with("\xfe\xff"))) return std::string(text);
  const auto unit = [&](std::size_t at) {
    return unsigned{static_cast<unsigned char>(text[is_little ? at + 1 : at])} << 8U |
           static_cast<unsigned char>(text[is_little ? at : at + 1]);
  };
  std::string converted;
  for (std::size_t at = 2; at < text.size(); at += 2) {
    unsigned code = unit(at);
    if (code >> 10U == 0x36 && at + 2 < text.size() && unit(at + 2) >> 10U == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3ffU) << 10U | (unit(at) & 0x3ffU));
    }
    append_utf8(converted, code);
  }
  return converted;
}

std::string_view take_line(std::string_view& text) {
  // Files that were joined have a mark at the start of each.
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::size_t end = text.find_first_of("`#\r\n");
  while (end < text.size() && text[end] == '`') {
    const std::size_t closing = text.find('`', end + 1);
    end = text.find_first_of("`#\r\n", (closing < text.size() ? closing : end) + 1);
  }
  end = std::min(text.find_first_of("\r\n", end), text.size());
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(end);
  text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  return line;
}

std::vector<Token> tokens_of(const Definition& definition) {
  const std::string& line = definition.line;
  std::vector<Token> tokens;
  std::size_t end = 0;
  while (true) {
    const std::size_t begin = after_blanks(line, end);
    if (begin >= line.size() || line[begin] == '#') break;
    tokens.push_back(token_at(definition, begin));
    end = tokens.back().end;
  }
  tokens.push_back({Token::Kind::end, end, end});
  return tokens;
}

}  // namespace blockfold::detail::diagnostics
