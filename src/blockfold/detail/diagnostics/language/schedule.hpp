#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/detail/diagnostics/language/plan.hpp>

// The order of the work for some of a plan's results. Both engines follow it, for a batch of cells at a time.

namespace blockfold::detail::diagnostics {

/// The totals of one field that a host can make in one loop, in the order of `simd::MomentSinks`. Those that
/// are not wanted are `none`.
using Moments = std::array<int, 5>;

struct Step {
  enum class Kind : std::uint8_t { compute, fold, fold_moments };

  Kind kind;
  /// Of a node, a leaf or some moments.
  int number;
  /// Marks a product of two fields, and the weighted sum that follows it and is its only reader. An engine
  /// may leave the first step's work to the second.
  bool is_joined = false;
};

/// The work for one grouping.
struct Section {
  int grouping;
  // NOLINTBEGIN(readability-redundant-member-init): lets a braced list omit them.
  std::vector<Step> before{};
  /// These follow once the outputs are known. With `cells` they are repeated for each part of a cell.
  std::vector<Step> by_part{};
  // NOLINTEND(readability-redundant-member-init)
  /// The node of the shares, if any leaf has a use for them.
  int share = none;
};

struct Pass {
  std::vector<int> leaves;
  std::vector<Section> sections;
  std::vector<Moments> moments;
  std::vector<int> variables;
  /// The nodes that are single numbers, and that a step reads.
  std::vector<int> numbers;
  /// For each node that is a field, the column that holds it. A column is used again once its field is not
  /// needed.
  std::vector<int> columns;
  int column_count = 0;
};

/// What is done once so many passes have ended.
struct Stage {
  /// The single numbers and the tables that can now be computed, and then the scales.
  std::vector<int> nodes;
  std::vector<int> scales;
  /// It may have no leaves.
  Pass pass;

  struct Search {
    /// It has only the leaf of the quantiles.
    Pass pass;
    std::vector<int> reductions;
  };
  std::vector<Search> searches;
};

struct Schedule {
  /// Their numbers among the plan's.
  std::vector<int> results;
  std::vector<Stage> stages;
  bool uses_time = false;
};

/// Refuses a name that is not a result's.
Schedule make_schedule(const Plan& plan, const std::optional<std::vector<std::string>>& only);

}  // namespace blockfold::detail::diagnostics
