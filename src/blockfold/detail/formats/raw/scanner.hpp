#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <blockfold/detail/formats/raw/raw_file.hpp>

namespace blockfold::formats::detail {

/// Reads the lines, words and numbers of a header, which may lie among binary data. It holds one line at
/// most, and every failure is an `Error` of one line that names the file. `what` says in that line what was
/// wanted, as in "the number of levels".
class Scanner {
 public:
  static constexpr std::int64_t longest_line = 1 << 16;
  static constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

  explicit Scanner(const RawFile& file, std::int64_t offset = 0) : file_(&file), offset_(offset) {}

  std::int64_t offset() const { return offset_; }
  std::int64_t bytes_left() const { return file_->bytes() - offset_; }

  /// Some of the bytes from the offset on, or none at the end of the file. They last until the next call.
  std::string_view ahead();

  /// The rest of the line, without its end and the spaces around it. The file may not end before the line.
  std::string line(std::string_view what);

  /// Passes white space and `separators`, and tells whether anything follows them.
  bool has_more(std::string_view separators = "");

  /// What comes next, up to white space or one of `separators`. Those before it are passed.
  std::string word(std::string_view what, std::string_view separators = "");
  void expect(std::string_view wanted);
  std::int64_t integer(std::string_view what, std::int64_t least, std::int64_t most,
                       std::string_view separators = "");
  double real(std::string_view what, std::string_view separators = "");

  /// How many things follow, if the rest of the file has room for so many of at least `bytes_each`.
  std::int64_t count(std::string_view what, std::int64_t bytes_each);

  /// For text that has been read already. A real must be finite.
  std::int64_t as_integer(std::string_view text, std::string_view what, std::int64_t least,
                          std::int64_t most) const;
  double as_real(std::string_view text, std::string_view what) const;

  /// Passes `count` items of binary data, and returns where they begin. Throws if the file lacks them.
  std::int64_t skip(std::int64_t count, std::int64_t bytes_each, std::string_view what);

  [[noreturn]] void refuse(const std::string& problem) const { file_->path().refuse(problem); }

 private:
  /// Passes the bytes before one that `ends` the text, or before the end of the file.
  template <class Ends>
  std::string take(std::string_view what, const Ends& ends);
  [[noreturn]] void refuse_end(std::string_view what) const;

  const RawFile* file_;
  std::int64_t offset_;
  /// Some of the file's bytes, and where they begin.
  std::string window_;
  std::int64_t window_offset_ = 0;
};

/// Without the white space at its ends.
std::string_view stripped(std::string_view text);

std::vector<std::string> words_of(std::string_view text);

}  // namespace blockfold::formats::detail
