#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What the compiled search for quantiles is asked, and what it answers.

namespace blockfold::detail::quantile {

/// An integer that has the order of a cell's value.
using Ordinal = std::int64_t;

using Word = std::uint64_t;

/// What the ordinals stand for. Those of the 32-bit kinds are in the range of `int32_t`.
enum class Kind : std::uint8_t { float32, float64, int32, int64, uint64 };

/// One cell.
struct Sample {
  Ordinal ordinal;
  /// The bits of a double. It is 1 if the field has no weights, NaN if the value is, and never -0.
  Word weight;
  /// Negative if the cell is masked, or in no group.
  std::int64_t group;
};

struct Share {
  double share;
  /// Whether to average the middle cells, which can round differently from interpolating between them.
  bool median;
};

struct Request {
  /// How an error names the call.
  std::string call;
  Kind kind;
  bool weighted;
  std::vector<Share> shares;
  std::int64_t groups = 0;
};

struct Answers {
  Answers() = default;
  /// They start as NaN.
  explicit Answers(const Request& request);

  /// By group, and then by share.
  std::vector<double> values;
  /// How many cells each group has.
  std::vector<std::int64_t> counts;
};

/// Throws unless every share is from 0 to 1.
void check_shares(const Request& request);

}  // namespace blockfold::detail::quantile
