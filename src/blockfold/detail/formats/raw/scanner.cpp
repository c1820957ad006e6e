#include <blockfold/detail/formats/raw/scanner.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <system_error>

namespace blockfold::formats::detail {
namespace {

constexpr std::string_view white_space = " \t\r\n";
constexpr std::int64_t least_window = 1 << 8;
constexpr std::int64_t most_window = 1 << 14;

bool separates(char byte, std::string_view separators) {
  bool found = byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
  for (const char separator : separators) found = found || byte == separator;
  return found;
}

template <class Number>
bool parse_whole(std::string_view text, Number& number) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const char* const begin = text.data();
  const auto [end, error] = std::from_chars(begin, begin + text.size(), number);
  return error == std::errc() && end == begin + text.size();
}

}  // namespace

std::string_view stripped(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
  return text.substr(0, text.find_last_not_of(white_space) + 1);
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  for (text = stripped(text); !text.empty(); text = stripped(text.substr(words.back().size())))
    words.emplace_back(text.substr(0, text.find_first_of(white_space)));
  return words;
}

std::string_view Scanner::ahead() {
  if (bytes_left() <= 0) return {};
  if (offset_ < window_offset_ || offset_ - window_offset_ >= std::ssize(window_)) {
    // The window grows with the text, so that a short header costs little of the data that follows it.
    window_.resize(
        std::min(bytes_left(), std::clamp<std::int64_t>(2 * std::ssize(window_), least_window, most_window)));
    window_offset_ = offset_;
    file_->read(offset_, std::ssize(window_), window_.data());
  }
  return std::string_view(window_).substr(offset_ - window_offset_);
}

template <class Ends>
std::string Scanner::take(std::string_view what, const Ends& ends) {
  std::string text;
  for (std::string_view bytes = ahead(); !bytes.empty(); bytes = ahead()) {
    const auto count = std::ranges::find_if(bytes, ends) - bytes.begin();
    text += bytes.substr(0, count);
    offset_ += count;
    if (std::ssize(text) > longest_line)
      refuse("has " + excerpt(text) + " for " + std::string(what) + ", and the limit is 64 KiB");
    if (count < std::ssize(bytes)) break;
  }
  return text;
}

void Scanner::refuse_end(std::string_view what) const {
  refuse("is cut short: it ends at byte " + std::to_string(file_->bytes()) + ", without all of " +
         std::string(what));
}

std::string Scanner::line(std::string_view what) {
  const std::string text = take(what, [](char byte) { return byte == '\n'; });
  if (bytes_left() <= 0) refuse_end(what);
  ++offset_;
  return std::string(stripped(text));
}

bool Scanner::has_more(std::string_view separators) {
  for (std::string_view bytes = ahead(); !bytes.empty(); bytes = ahead()) {
    for (const char byte : bytes) {
      if (!separates(byte, separators)) return true;
      ++offset_;
    }
  }
  return false;
}

std::string Scanner::word(std::string_view what, std::string_view separators) {
  if (!has_more(separators)) refuse_end(what);
  return take(what, [&](char byte) { return separates(byte, separators); });
}

void Scanner::expect(std::string_view wanted) {
  const std::string found = word(wanted);
  if (found != wanted) refuse("has " + excerpt(found) + " where it needs " + excerpt(wanted));
}

std::int64_t Scanner::integer(std::string_view what, std::int64_t least, std::int64_t most,
                              std::string_view separators) {
  // Most numbers are sound and end within the window, and those need no copy.
  const std::string_view bytes = ahead();
  const char* const begin = bytes.data();
  const char* const last = begin + bytes.size();
  const char* const first =
      std::find_if_not(begin, last, [&](char byte) { return separates(byte, separators); });
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(first, last, number);
  if (error != std::errc() || end == last || !separates(*end, separators) || number < least || number > most)
    return as_integer(word(what, separators), what, least, most);
  offset_ += end - begin;
  return number;
}

double Scanner::real(std::string_view what, std::string_view separators) {
  return as_real(word(what, separators), what);
}

std::int64_t Scanner::count(std::string_view what, std::int64_t bytes_each) {
  const std::int64_t number = integer(what, 0, unbounded);
  if (number > bytes_left() / bytes_each)
    refuse("has " + std::to_string(number) + " for " + std::string(what) + ", but is too short for so many");
  return number;
}

std::int64_t Scanner::as_integer(std::string_view text, std::string_view what, std::int64_t least,
                                 std::int64_t most) const {
  std::int64_t number = 0;
  if (!parse_whole(text, number) || number < least || number > most) {
    refuse("has " + excerpt(text) + " for " + std::string(what) + ", which must be a whole number from " +
           std::to_string(least) + " to " + (most == unbounded ? "2^63" : std::to_string(most)));
  }
  return number;
}

double Scanner::as_real(std::string_view text, std::string_view what) const {
  double number = 0;
  if (!parse_whole(text, number) || !std::isfinite(number))
    refuse("has " + excerpt(text) + " for " + std::string(what) + ", which must be a finite number");
  return number;
}

std::int64_t Scanner::skip(std::int64_t count, std::int64_t bytes_each, std::string_view what) {
  if (count < 0 || bytes_left() < 0 || (bytes_each > 0 && count > bytes_left() / bytes_each))
    refuse_end(what);
  return std::exchange(offset_, offset_ + count * bytes_each);
}

}  // namespace blockfold::formats::detail
