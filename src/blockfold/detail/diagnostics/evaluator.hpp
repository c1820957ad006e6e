#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/detail/diagnostics/engine.hpp>

namespace blockfold::detail::diagnostics {

/// A plan, which it takes through its passes on an engine.
class Evaluator {
 public:
  Evaluator(const DiagnosticText& text, const Scope& scope);

  const Plan& plan() const { return plan_; }

  /// Refuses options that do not suit the text. It does not communicate.
  const Schedule& schedule_for(const DiagnosticOptions& options);

  /// Collective.
  DiagnosticResults evaluate(const DiagnosticOptions& options, Engine& engine, const Ranks& ranks, int owner);

 private:
  Plan plan_;
  Signature signature_;
  std::map<std::optional<std::vector<std::string>>, Schedule> schedules_;
};

/// Runs what must succeed before `evaluate`. If it throws, the other ranks throw from their `evaluate`.
void prepare_together(const Ranks& ranks, const std::function<void()>& prepare);

/// Collective. Refuses the plan on all ranks, in the same words, if its tables need more than the `bytes` of
/// any.
void check_memory_together(const Plan& plan, double bytes, const Ranks& ranks);

}  // namespace blockfold::detail::diagnostics
