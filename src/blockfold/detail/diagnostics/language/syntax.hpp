#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <blockfold/detail/diagnostics/operations.hpp>

namespace blockfold::detail::diagnostics {

inline constexpr std::size_t most_text_bytes = 1 << 20;
inline constexpr std::size_t most_definitions = 10'000;
inline constexpr int most_nesting = 200;

/// A part of an expression. Places are bytes from the start of the line.
struct Term {
  enum class Kind : std::uint8_t { number, name, operation, call, list };

  struct Option {
    std::string name;
    std::size_t at;
    int value;
  };

  Kind kind;
  std::size_t begin = 0;
  std::size_t end = 0;
  double number = 0;
  // NOLINTBEGIN(readability-redundant-member-init): lets a braced list omit them.
  std::string name{};
  Op op = Op::copy;
  /// Earlier terms of the line.
  std::vector<int> arguments{};
  std::vector<Option> options{};
  // NOLINTEND(readability-redundant-member-init)
};

struct Definition {
  /// "line 3", or "line 3 of FILE".
  std::string where;
  std::string line;
  std::string name;
  std::size_t name_at = 0;
  /// Each comes after its arguments, so nothing that reads them need recurse. The last is the whole.
  std::vector<Term> terms;

  /// Throws an `Error` that shows the line, with a caret under a place in it.
  [[noreturn]] void refuse(std::size_t at, const std::string& problem) const;
};

std::vector<Definition> parse(std::string_view text, std::string_view origin);

/// A name as a message shows it.
std::string show(std::string_view name);

/// "; did you mean NAME?" for the known name that is fewest edits away, or "" if none is near.
std::string suggest(std::string_view name, std::span<const std::string> known);

/// The message for a `name` that is not among the `results`.
std::string no_result(std::string_view name, std::span<const std::string> results);

}  // namespace blockfold::detail::diagnostics
