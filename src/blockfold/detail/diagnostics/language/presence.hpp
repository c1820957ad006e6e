#pragma once

#include <set>
#include <vector>

#include <blockfold/detail/diagnostics/language/reductions.hpp>

namespace blockfold::detail::diagnostics {

/// The same arguments, with a condition that also leaves out the cells in which a variable of theirs has no
/// value. A result that they use has no operands, so its own variables do not count.
inline Arguments where_present(Graph& graph, Arguments arguments) {
  const Plan& plan = graph.plan();
  if (plan.layout.presence.empty()) return arguments;
  std::vector<int> waiting{arguments.x, arguments.y, arguments.weight, arguments.where};
  for (const int scale : plan.groupings[arguments.grouping].scales) waiting.push_back(plan.scales[scale].key);
  std::set<int> seen{none};
  std::set<int> variables;
  while (!waiting.empty()) {
    const int node = waiting.back();
    waiting.pop_back();
    if (!seen.insert(node).second) continue;
    if (graph[node].op == Op::variable) variables.insert(graph[node].number);
    waiting.insert(waiting.end(), graph[node].operands.begin(), graph[node].operands.end());
  }
  for (const auto& [variable, presence] : plan.layout.presence) {
    if (!variables.contains(variable)) continue;
    const int is_present = graph.input(Op::variable, presence);
    arguments.where =
        arguments.where != none ? graph.operation(Op::both, arguments.where, is_present) : is_present;
  }
  return arguments;
}

}  // namespace blockfold::detail::diagnostics
