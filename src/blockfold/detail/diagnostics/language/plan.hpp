#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/diagnostics/language/syntax.hpp>
#include <blockfold/diagnostics/stream.hpp>

// What a text means, once its names are known: one graph of operations in which equal terms are shared, and
// the leaves that fold its fields. Parts refer to each other by their numbers in the plan's lists.

namespace blockfold::detail::diagnostics {

inline constexpr int none = -1;
/// The number of the grouping that has one output.
inline constexpr int ungrouped = 0;

inline constexpr int most_axes = 32;
inline constexpr std::size_t most_nodes = 100'000;
inline constexpr std::int64_t most_outputs = 1 << 28;

/// A place in the text, for an error.
struct Spot {
  const Definition* definition = nullptr;
  std::size_t at = 0;

  [[noreturn]] void refuse(const std::string& problem) const { definition->refuse(at, problem); }

  /// Refuses it with what an error of the library says after the name of its call.
  [[noreturn]] void blame(const Error& error) const;
};

/// A field, a single number or a table. It comes after its operands.
struct Node {
  Op op;
  std::array<int, 3> operands{none, none, none};
  /// Which variable, axis or reduction an input is, or which grouping a share is for.
  int number = 0;
  double constant = 0;

  bool is_field = false;
  /// If it is a table, the grouping that gives its entries.
  int grouping = ungrouped;
  /// How many passes must end before it can be computed.
  int stage = 0;
  /// Whether it is made from a share.
  bool is_by_part = false;
};

/// One axis of a grouping.
struct Scale {
  DiagnosticAxis::Kind kind;
  std::int64_t bins = 0;
  /// The nodes of bins.
  int key = none;
  int lower = none;
  int upper = none;
  /// The axis and level of cells, and how many of those make a cell of level 0.
  int axis = none;
  int level = 0;
  std::int64_t ratio = 1;

  bool is_cells() const { return kind == DiagnosticAxis::Kind::cells; }
  std::int64_t entries() const { return bins + (is_cells() ? 0 : 3); }
  auto operator<=>(const Scale&) const = default;
};

struct Grouping {
  std::vector<int> scales;
  std::int64_t outputs = 1;
  int stage = 0;
  bool has_cells = false;
};

/// What the cells of some fields are folded into, for each output of a grouping.
struct Leaf {
  enum class Kind : std::uint8_t {
    // Exact totals, which have no mask: a cell that is left out has been replaced with zero. Products are
    // rounded as the exact reducers round them, unless they are called whole.
    values,
    magnitudes,
    squares,
    whole_squares,
    products,
    product_magnitudes,
    weighted_squares,
    /// Of `x` and `y`, and then of those and the weight.
    whole_products,
    whole_triples,
    // In these four such a cell has the worst infinity, and only the places need the mask as well.
    least,
    greatest,
    least_place,
    greatest_place,
    count,
    hash,
    /// The search for quantiles takes passes of its own.
    quantiles,
  };

  Kind kind;
  int grouping = ungrouped;
  int x = none;
  int y = none;
  int weight = none;
  /// A field of 0 and 1.
  int mask = none;

  bool is_total() const { return kind <= Kind::whole_triples; }
  bool is_place() const { return kind == Kind::least_place || kind == Kind::greatest_place; }
  bool seeks_greatest() const { return kind == Kind::greatest || kind == Kind::greatest_place; }
  std::array<int, 4> inputs() const { return {x, y, weight, mask}; }
  auto operator<=>(const Leaf&) const = default;
};

/// How a result is made from some leaves.
struct Reduction {
  /// The leaves of each are in the order given. An amount is a count or a total of weights.
  enum class Formula : std::uint8_t {
    /// A total.
    sum,
    /// A total and an amount.
    mean,
    /// A total of squares, and for their mean an amount.
    root,
    /// An amount, the totals of x and of y, and that of their products.
    covariance,
    /// The same, for its root.
    deviation,
    /// Those of a covariance, and then the totals of products for the variance of x, and for that of y.
    correlation,
    // One leaf each.
    extreme,
    largest_magnitude,
    count,
    fingerprint,
    /// The quantiles, and the count of their cells.
    median,
    quantile,
  };

  Formula formula;
  std::vector<int> leaves;
  double share = 0;

  auto operator<=>(const Reduction&) const = default;
};

struct Plan {
  /// Keeps alive the definitions that the spots point to.
  DiagnosticText text;
  StreamLayout layout;

  std::vector<Node> nodes;
  std::vector<Scale> scales;
  std::vector<Spot> scale_spots;
  std::vector<Grouping> groupings{1};
  std::vector<Leaf> leaves;
  std::vector<Reduction> reductions;
  std::vector<Spot> reduction_spots;

  /// The results with no values, and the node of each.
  std::vector<Diagnostic> results;
  std::vector<int> result_nodes;

  /// About how much memory each worker's tables take.
  double table_bytes = 0;
  /// Each table, and about how many bytes an evaluation needs for it and those before it.
  std::vector<std::pair<Spot, double>> memory_needs;

  int rank() const { return static_cast<int>(layout.coordinates.size()); }
  std::int64_t outputs_of(const Leaf& leaf) const { return groupings[leaf.grouping].outputs; }

  /// How many passes must end before a leaf can be folded.
  int stage_of(const Leaf& leaf) const;

  /// How many words each output has, unless the leaf is a total.
  int words_of(const Leaf& leaf) const;
};

/// What a plan is made for.
struct Scope {
  StreamLayout layout;
  /// Why a coordinate that has no axis cannot be grouped by cells.
  std::string no_cells = "its cells are not known";
};

/// Refuses bad text.
Plan make_plan(const DiagnosticText& text, const Scope& scope);

/// The edges of a scale of bins with these ends. It refuses bad ones.
std::vector<double> edges_between(const Scale& scale, double lower, double upper, const Spot& spot);

}  // namespace blockfold::detail::diagnostics
