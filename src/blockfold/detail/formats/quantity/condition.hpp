#pragma once

#include <optional>
#include <string>

#include <blockfold/detail/formats/stream/feed.hpp>

namespace blockfold::formats::detail {

/// A field against a number. A text would compare doubles, and so miss the float that was written as 0.1, or
/// take one long integer for another.
struct Condition {
  std::string field;
  std::string comparison;
  /// The number, as doubles and as cells with more digits are compared with it.
  double real;
  StoredNumber wide;

  /// Nothing unless the text ends in a comparison and a number.
  static std::optional<Condition> parse(const std::string& text);

  /// It is 1 where `of` meets the condition, and otherwise 0.
  Variable as_variable(const std::string& name, const Field& of) const;
};

}  // namespace blockfold::formats::detail
