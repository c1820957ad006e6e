#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <blockfold/detail/diagnostics/language/graph.hpp>

// The reductions of the language, and the leaves that each comes down to.

namespace blockfold::detail::diagnostics {

/// What a reduction was given, as nodes.
struct Arguments {
  int x = none;
  int y = none;
  int weight = none;
  int where = none;
  int grouping = ungrouped;
  double share = 0;
};

struct Reducer {
  enum class Weights : std::uint8_t { optional, never, volumes };

  std::string_view name;
  int arguments;
  Weights weights;
  Reduction::Formula formula;
  /// Of its chief leaf, if it has no weights.
  Leaf::Kind kind;
};

std::span<const Reducer> reducers();

/// Returns the node of the result.
int add_reduction(Graph& graph, const Reducer& reducer, const Arguments& arguments);

}  // namespace blockfold::detail::diagnostics
